import { expect } from "vitest";
import { type Call, type Reply, type Routes, route, serve } from "../github/loopback.js";
import { createWorld, type Fields, guid, PEOPLE, type Status, type WorkItem, type World } from "./world.js";

export const TOKEN = "made-up-token";
export const PAGE_CAP = 3;

const STATES = { New: "Proposed", Active: "InProgress", Closed: "Completed", Shipped: "Completed" };
const PREVIEWS = { "/comments": "7.1-preview.4", "/evaluations": "7.1-preview.1", "/connectionData": "7.1-preview.1" };
const NOT_FOUND: Reply = { status: 404, json: { message: "It does not exist." } };
const TOO_LONG: Reply = { status: 400, json: { message: "It is too long." } };

const sent = (call: Call) =>
  call.body as Record<"title" | "description" | "sourceRefName" | "content" | "text", string>;
const queryOf = ({ url }: Call) => Object.fromEntries(url.searchParams);
const list = (value: readonly unknown[]): Reply => ({ json: { count: value.length, value } });

function skipped(call: Call, rows: readonly unknown[], prefix = "$"): Reply {
  const skip = Number(queryOf(call)[`${prefix}skip`] ?? 0);
  return list(rows.slice(skip, skip + Number(queryOf(call)[`${prefix}top`] ?? PAGE_CAP)));
}

function continued<Row>(call: Call, rows: readonly Row[]) {
  const end = Number(queryOf(call).continuationToken ?? 0) + PAGE_CAP;
  const [part, token] = [rows.slice(end - PAGE_CAP, end), end < rows.length ? String(end) : undefined];
  return { ...list(part), part, token, headers: token ? { "x-ms-continuationtoken": token } : undefined };
}

function gitRoutes(world: World): Routes {
  type Pull = World["pulls"][number];
  const on =
    (handle: (pull: Pull, call: Call, ...ids: string[]) => Reply) =>
    (call: Call, number = "", ...ids: string[]) => {
      const pull = world.pulls[Number(number) - 1];
      return pull ? handle(pull, call, ...ids) : NOT_FOUND;
    };
  function show({ shown, reviewers }: Pull) {
    if (world.merges) {
      shown.lastMergeSourceCommit = { commitId: world.refs.get(shown.sourceRefName) };
      shown.lastMergeTargetCommit = { commitId: world.refs.get(String(shown.targetRefName)) };
    }
    return { ...shown, reviewers, mergeStatus: world.conflicts ? "conflicts" : "succeeded" };
  }
  function refusal(call: Call): Reply | false {
    // Any other field could complete the pull request, now or by auto-complete.
    expect(["title", "description", "isDraft", "sourceRefName", "targetRefName", "workItemRefs"]).toEqual(
      expect.arrayContaining(Object.keys(sent(call))),
    );
    return (sent(call).description?.length > 4000 || sent(call).title?.length > 400) && TOO_LONG;
  }
  const commentsOf = ({ threads }: Pull, id?: string) =>
    threads.find((thread) => thread.id === Number(id))?.comments ?? expect.unreachable();
  const post = (statuses: Status[], call: Call, commit?: string): Reply => ({
    status: 201,
    json: { id: statuses.push({ ...(call.body as Status), id: world.id(), commit }) },
  });

  return {
    "GET ": () => ({ json: { id: guid(10), project: { id: guid(11) }, defaultBranch: "refs/heads/main" } }),
    "GET /refs": (call) => {
      const refs = Array.from(world.refs, ([name, objectId]) => ({ name, objectId }));
      return continued(call, refs.filter(({ name }) => name.startsWith(`refs/${queryOf(call).filter}`)).reverse());
    },
    "GET /commits/(\\w+)/statuses": (call, commit) =>
      skipped(
        call,
        world.statuses.filter((each) => each.commit === commit),
        "",
      ),
    "POST /commits/(\\w+)/statuses": (call, commit) => post(world.statuses, call, commit),
    "GET /pullrequests": (call) => {
      const { "searchCriteria.sourceRefName": ref, "searchCriteria.status": status = "active" } = queryOf(call);
      const rows = world.pulls
        .map(show)
        .filter((each) => (!ref || each.sourceRefName === ref) && ["all", each.status].includes(status));
      return skipped(
        call,
        rows.map((each) => ({ ...each, description: each.description.slice(0, 400) })),
      );
    },
    "POST /pullrequests": (call) => {
      const { sourceRefName } = sent(call);
      if (world.pulls.some(({ shown }) => shown.sourceRefName === sourceRefName && shown.status === "active")) {
        return { status: 409, json: { message: "TF401179: An active pull request already exists." } };
      }
      const made = { pullRequestId: world.pulls.length + 1, createdBy: PEOPLE.agent, creationDate: world.now() };
      const shown = { ...sent(call), ...made, status: "active", lastMergeCommit: { commitId: "trial" } };
      const pull = { shown, threads: [], labels: [], reviewers: [], statuses: [] };
      return refusal(call) || { status: 201, json: show(world.pulls[world.pulls.push(pull) - 1] ?? pull) };
    },
    "GET /pullrequests/(\\d+)": on((pull) => ({ json: show(pull) })),
    "PATCH /pullrequests/(\\d+)": on(({ shown }, call) => refusal(call) || { json: Object.assign(shown, call.body) }),
    "GET /pullrequests/(\\d+)/labels": on(({ labels }) => list(labels.map((name) => ({ name })))),
    "POST /pullrequests/(\\d+)/labels": on(({ labels }, { body }) => ({
      json: labels.push((body as { name: string }).name),
    })),
    "PUT /pullrequests/(\\d+)/reviewers/(.+)": on(({ reviewers }, { body }, id) => {
      expect(body).toEqual({ id, vote: 0 });
      return { json: reviewers.push({ id }) };
    }),
    "GET /pullrequests/(\\d+)/statuses": on(({ statuses }) => list(statuses)),
    "POST /pullrequests/(\\d+)/statuses": on(({ statuses }, call) => post(statuses, call)),
    "GET /pullrequests/(\\d+)/iterations": on(({ shown }) =>
      list(
        ["older", world.refs.get(shown.sourceRefName)].map((commitId, at) => ({
          id: at + 1,
          sourceRefCommit: { commitId },
        })),
      ),
    ),
    "GET /pullrequests/(\\d+)/iterations/2/changes": (call) => {
      const end = Number(queryOf(call).$skip) + PAGE_CAP;
      const entries = world.changed.map((path, at) => ({ changeTrackingId: at + 1, item: { path: `/${path}` } }));
      return { json: { changeEntries: entries.slice(end - PAGE_CAP, end), nextSkip: end < entries.length ? end : 0 } };
    },
    "GET /pullrequests/(\\d+)/threads/(\\d+)": on((pull, _, id) => ({ json: { comments: commentsOf(pull, id) } })),
    "PATCH /pullrequests/(\\d+)/threads/(\\d+)": on(({ threads }, { body }, id) => {
      expect(body).toEqual({ status: expect.stringMatching(/^(fixed|wontFix)$/) });
      return { json: Object.assign(threads.find((thread) => thread.id === Number(id)) ?? {}, body) };
    }),
    "GET /pullrequests/(\\d+)/threads": on(({ threads }) => list(threads)),
    "POST /pullrequests/(\\d+)/threads": on(({ threads }, { body }) => {
      const { comments, ...fields } = body as { comments: [{ content: string }] };
      const thread = {
        id: world.id(),
        publishedDate: world.now(),
        ...fields,
        comments: [world.note(PEOPLE.agent, comments[0].content)],
      };
      return comments[0].content.length > 150_000 ? TOO_LONG : { json: threads[threads.push(thread) - 1] };
    }),
    "POST /pullrequests/(\\d+)/threads/(\\d+)/comments": on((pull, call, id) => {
      const comments = commentsOf(pull, id);
      return { json: comments.push(world.note(PEOPLE.agent, sent(call).content, comments.length + 1)) };
    }),
    "PATCH /pullrequests/(\\d+)/threads/(\\d+)/comments/(\\d+)": on((pull, call, id, comment) => ({
      json: Object.assign(commentsOf(pull, id)[Number(comment) - 1] ?? {}, call.body, {
        lastContentUpdatedDate: world.now(),
      }),
    })),
  };
}

function projectRoutes(world: World): Routes {
  const on =
    (handle: (item: WorkItem, call: Call, id?: string) => Reply) =>
    (call: Call, number = "", id?: string) => {
      const item = world.items[Number(number) - 1];
      return item ? handle(item, call, id) : NOT_FOUND;
    };
  const build = (id?: string) => world.builds.find((each) => each.id === Number(id)) ?? expect.unreachable();
  const stored = (call: Call) => ({
    text: sent(call).text.replace(/<!--.*?-->/g, ""),
    format: queryOf(call).format ?? "html",
  });

  return {
    "GET /git/policy/configurations": (call) => continued(call, world.policies),
    "GET /policy/evaluations": (call) => {
      expect(queryOf(call).artifactId).toMatch(`vstfs:///CodeReview/CodeReviewId/${guid(11)}/`);
      return skipped(call, world.evaluations);
    },
    "PATCH /policy/evaluations/(.+)": (_, id) => ({
      json: Object.assign(world.evaluations.find((each) => each.evaluationId === id) ?? {}, {
        status: "queued",
        context: null,
      }),
    }),
    "GET /build/builds": (call) => {
      const builds = world.builds.filter(({ sourceBranch }) => sourceBranch === queryOf(call).branchName);
      return continued(
        call,
        builds.map((each) => ({ ...each, log: undefined })),
      );
    },
    "GET /build/builds/(\\d+)": (_, id) => ({ json: build(id) }),
    "PATCH /build/builds/(\\d+)": (call, id) => {
      expect(queryOf(call).retry).toBe("true");
      return { json: Object.assign(build(id), { status: "inProgress", result: undefined, finishTime: undefined }).id };
    },
    "GET /build/builds/(\\d+)/timeline": () => {
      const record = (type: string, result: string, id: number) => ({ type, result, log: { id } });
      return {
        json: { records: [record("Task", "succeeded", 1), record("Task", "failed", 2), record("Job", "failed", 3)] },
      };
    },
    "GET /build/builds/(\\d+)/logs/2": ({ headers }, id) =>
      headers.accept === "text/plain" ? { text: build(id).log } : list(build(id).log?.split("\n") ?? []),

    "GET /wit/workitemtypecategories": () => list([]),
    "GET /wit/workitemtypes/User%20Story/states": () =>
      list(Object.entries(STATES).map(([name, category]) => ({ name, category }))),
    "GET /wit/attachments/(.+)": (_, id) => ({ text: `content of ${id}` }),
    "POST /wit/wiql": ({ body }) => {
      const tag = /\[System.Tags\] CONTAINS '(.*)' OR \[System.AssignedTo\] = @me/.exec(
        (body as { query: string }).query,
      )?.[1];
      const isGiven = (fields: Fields) =>
        String(fields["System.Tags"])
          .split("; ")
          .includes(tag ?? "") || fields["System.AssignedTo"] === PEOPLE.agent;
      const found = world.items.filter(({ fields }) => isGiven(fields) && fields["System.State"] !== "Closed");
      return { json: { workItems: found.map(({ id }) => ({ id })) } };
    },
    "GET /wit/workitems/(\\d+)": on(({ updates, comments: _, relations, ...item }, call) => ({
      json: { ...item, rev: updates.length, relations: queryOf(call).$expand ? relations : undefined },
    })),
    "PATCH /wit/workitems/(\\d+)": on((item, { headers, body }) => {
      expect(headers["content-type"]).toBe("application/json-patch+json");
      const [test, change] = body as { path: string; value: unknown }[];
      expect([test, change?.path]).toEqual([
        { op: "test", path: "/rev", value: item.updates.length },
        "/fields/System.State",
      ]);
      return { json: world.revise(item, PEOPLE.agent, { "System.State": change?.value }) };
    }),
    "GET /wit/workitems/(\\d+)/updates": on(({ updates }, call) => skipped(call, updates)),
    "GET /wit/workitems/(\\d+)/comments": on(({ comments }, call) => {
      const { part, token } = continued(call, queryOf(call).order === "asc" ? comments : comments.toReversed());
      return { json: { comments: part, continuationToken: token } };
    }),
    "POST /wit/workitems/(\\d+)/comments": on(({ comments }, call) => {
      const comment = { id: world.id(), createdBy: PEOPLE.agent, createdDate: world.now(), ...stored(call) };
      return { json: comments[comments.push(comment) - 1] };
    }),
    "PATCH /wit/workitems/(\\d+)/comments/(\\d+)": on(({ comments }, call, id) => ({
      json: Object.assign(comments.find((each) => each.id === Number(id)) ?? {}, stored(call), {
        modifiedDate: world.now(),
      }),
    })),
  };
}

function collectionRoutes(world: World): Routes {
  return {
    "GET /connectionData": () => ({
      json: { authenticatedUser: { id: PEOPLE.agent.id, providerDisplayName: "agent" } },
    }),
    "GET /identities": (call) => {
      const { identityIds, filterValue } = queryOf(call);
      const found = Object.values(PEOPLE).filter(
        (each) => each.id === identityIds || `${each.displayName}@acme.example` === filterValue,
      );
      return list(found.map(({ id, displayName }) => ({ id, descriptor: `Claims;${displayName}`, isActive: true })));
    },
    "GET /accesscontrollists/2e9eb7ed-3c0a-47d4-87c1-0ffdd275fd87": (call) => {
      const { descriptors: descriptor = "", token, includeExtendedInfo } = queryOf(call);
      expect([token, includeExtendedInfo]).toEqual([`repoV2/${guid(11)}/${guid(10)}`, "true"]);
      const extendedInfo = { effectiveAllow: descriptor.endsWith("outsider") ? 16_386 : 16_502 };
      return list([{ acesDictionary: { [descriptor]: { descriptor, allow: 0, extendedInfo } } }]);
    },
    "GET /wit/workitems": (call) => {
      const ids = queryOf(call).ids?.split(",") ?? [];
      return ids.length > 200 ? TOO_LONG : list(ids.map((id) => world.items[Number(id) - 1] ?? null));
    },
  };
}

/** It answers a bad token with the sign-in page even when asked not to, as some servers do. */
export async function startFakeAzure() {
  const world = createWorld();
  const origin = await serve((call) => {
    const { headers, url } = call;
    expect(headers["x-tfs-fedauthredirect"]).toBe("Suppress");
    if (headers.authorization !== `Basic ${btoa(`:${TOKEN}`)}`) {
      return { status: 203, text: "<html>Sign in</html>", headers: { "content-type": "text/html" } };
    }
    const preview = Object.entries(PREVIEWS).find(
      ([part]) => url.pathname.includes(part) && !/threads/.test(url.pathname),
    );
    expect(queryOf(call)["api-version"]).toBe(preview?.[1] ?? "7.1");
    const [, project, repository, path = ""] =
      /^\/acme(\/Web%20Shop)?\/_apis(?:\/git\/repositories\/([^/]+))?(.*)$/.exec(url.pathname) ?? expect.unreachable();
    if (repository) return repository === "web" ? route(gitRoutes(world), call, path) : NOT_FOUND;
    return route(project ? projectRoutes(world) : collectionRoutes(world), call, path);
  });
  return { world, url: `${origin}/acme` };
}
