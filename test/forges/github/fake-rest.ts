import type { Call, Reply, Routes } from "./loopback.js";
import { type Check, hash, type Issue, PAGE_CAP, USERS, type User, type World } from "./world.js";

type Body = Record<
  "title" | "body" | "head" | "context" | "state" | "description" | "tree" | "path" | "commit_id",
  string
> &
  Record<"labels" | "reviewers" | "team_reviewers", string[]> & { draft: boolean; author?: object };
const sent = (call: Call) => call.body as Body;

export const NOT_FOUND: Reply = { status: 404, json: { message: "Not Found" } };
const invalid = (message: string): Reply => ({
  status: 422,
  json: { message: "Validation Failed", errors: [{ code: "custom", message }] },
});
const created = (json: unknown): Reply => ({ status: 201, json });
const tooLong = ({ title = "", body = "" }: Body) =>
  (title.length > 256 || body.length > 65_536) && invalid("It is too long");

export function paged({ url }: Call, rows: readonly unknown[], field?: string): Reply {
  const page = Number(url.searchParams.get("page") ?? 1);
  const next = new URL(url);
  next.searchParams.set("page", String(page + 1));
  const part = rows.slice((page - 1) * PAGE_CAP, page * PAGE_CAP);
  const headers = page * PAGE_CAP < rows.length ? { link: `<${next}>; rel="next"` } : undefined;
  return { json: field ? { total_count: rows.length, [field]: part } : part, headers };
}

/** Everything below /repos/acme/shop. */
export function repositoryRoutes(world: World, me: User, logsUrl: string): Routes {
  const on =
    (handle: (issue: Issue, call: Call, other: string) => Reply) =>
    (call: Call, number = "", other = "") => {
      const issue = world.issues[Number(number) - 1];
      return issue ? handle(issue, call, other) : NOT_FOUND;
    };
  const side = (ref = "", id = 1) => ({ ref, sha: world.branches.get(ref), repo: { id } });
  const threadOf = (id?: string) =>
    world.issues.flatMap(({ threads }) => threads).find(({ comments }) => comments[0]?.id === Number(id));
  const listed = ({ number, pull, created_at, comments }: Issue) => ({
    number,
    created_at,
    updated_at: comments.at(-1)?.created_at ?? created_at,
    head: side(pull?.branch, pull?.inFork ? 2 : 1),
    base: side("main"),
  });
  const full = (issue: Issue, mergeable: boolean | null) => ({
    ...listed(issue),
    node_id: `PR_${issue.number}`,
    html_url: `${world.url}/acme/shop/pull/${issue.number}`,
    user: issue.user,
    title: issue.title,
    body: issue.body,
    state: issue.closed ? "closed" : "open",
    draft: issue.pull?.draft,
    mergeable,
    merged: Boolean(issue.closed?.commit),
    merged_by: issue.closed?.commit ? issue.closed.by : null,
    merge_commit_sha: issue.closed?.commit ?? hash("trial merge"),
    created_at: issue.created_at,
    closed_at: issue.closed?.at ?? null,
  });
  const checkRun = ({ suite, app, log, ...check }: Check) => ({
    ...check,
    html_url: null,
    output: { title: null, summary: app === "github-actions" ? null : (log ?? null), text: null },
    app: { slug: app },
    check_suite: { id: suite },
  });
  const check = (id?: string) => world.checks.find((each) => each.id === Number(id));
  const commit = (sha: string, tree: string, verified: boolean) => ({
    sha,
    tree: { sha: tree },
    verification: { verified, reason: verified ? "valid" : "unsigned" },
  });

  return {
    "GET ": () => ({
      json: {
        full_name: "acme/shop",
        default_branch: "main",
        private: true,
        archived: false,
        permissions: { push: true, admin: false },
      },
      headers: { "x-oauth-scopes": world.scopes },
    }),
    "GET /rules/branches/(.+)": (_, branch = "") => ({ json: world.rules[branch] ?? [] }),
    "GET /collaborators/(.+)/permission": (_, login) => {
      const user = Object.values(USERS).find((each) => each.login === login);
      return user ? { json: { permission: user === USERS.outsider ? "read" : "write", user } } : NOT_FOUND;
    },

    "GET /issues": (call) => {
      const { labels, assignee } = Object.fromEntries(call.url.searchParams);
      if (assignee?.endsWith("[bot]")) return invalid("assignee is invalid");
      const rows = world.issues
        .filter((each) => !each.closed && (labels ? each.labels.has(labels) : each.assignees[0]?.login === assignee))
        .map(({ number, created_at, pull }) => ({ number, updated_at: created_at, pull_request: pull && {} }));
      return paged(call, rows);
    },
    "GET /issues/(\\d+)": on(({ closed }) => ({ json: { closed_by: closed?.by ?? null } })),
    "GET /issues/(\\d+)/comments": on((issue, call) => paged(call, issue.comments)),
    "POST /issues/(\\d+)/comments": on(({ comments }, call) => {
      return tooLong(sent(call)) || created(comments[comments.push(world.note(me, sent(call).body)) - 1]);
    }),
    "PATCH /issues/comments/(\\d+)": (call, id) => {
      const comment = world.issues.flatMap(({ comments }) => comments).find((each) => each.id === Number(id));
      return comment
        ? tooLong(sent(call)) || { json: Object.assign(comment, call.body, { updated_at: world.now() }) }
        : NOT_FOUND;
    },
    "POST /issues/(\\d+)/labels": on(({ labels }, call) => {
      for (const label of sent(call).labels) labels.add(label);
      return { json: [] };
    }),
    "DELETE /issues/(\\d+)/labels/(.+)": on(({ labels }, _, name) => (labels.delete(name) ? { json: [] } : NOT_FOUND)),

    "GET /pulls": (call) => {
      const { head, state } = Object.fromEntries(call.url.searchParams);
      const rows = world.issues.filter(
        (each) => each.pull && (!head || `acme:${each.pull.branch}` === head) && (state === "all" || !each.closed),
      );
      return paged(call, rows.map(listed).reverse());
    },
    "POST /pulls": (call) => {
      const { title, body, head, draft } = sent(call);
      if (draft && !world.offersDrafts) return invalid("Draft pull requests are not supported in this repository.");
      if (world.branches.get(head) === world.branches.get("main"))
        return invalid(`No commits between main and ${head}`);
      if (world.issues.some(({ pull, closed }) => pull?.branch === head && !pull.inFork && !closed)) {
        return invalid(`A pull request already exists for acme:${head}.`);
      }
      return tooLong(sent(call)) || created(full(world.open(me, { title, body }, { branch: head, draft }), null));
    },
    "GET /pulls/(\\d+)": on((issue) => ({ json: full(issue, !world.conflicts) })),
    "PATCH /pulls/(\\d+)": on(
      (issue, call) => tooLong(sent(call)) || { json: full(Object.assign(issue, call.body), null) },
    ),
    "POST /pulls/(\\d+)/requested_reviewers": on((issue, call) => {
      const names = [...(sent(call).reviewers ?? []), ...(sent(call).team_reviewers ?? [])];
      if (names.includes("secret")) return { status: 403, json: { message: "Resource not accessible by integration" } };
      if (names.some((name) => !["writer", "reviewer", "billing"].includes(name))) return invalid("Not a collaborator");
      for (const name of names) issue.reviewers.add(name);
      return created(listed(issue));
    }),
    "GET /pulls/(\\d+)/reviews": on((issue, call) => paged(call, issue.reviews)),
    "POST /pulls/(\\d+)/comments": on(({ threads, pull }, call) => {
      const { body, path, commit_id } = sent(call);
      const { line, start_line: startLine } = call.body as { line: number; start_line?: number };
      const isShown = world.shows(path, line) && world.shows(path, startLine ?? line) && startLine !== line;
      if (!isShown || commit_id !== world.branches.get(pull?.branch ?? "")) return invalid("could not be resolved");
      const note = world.note(me, body);
      threads.push({ id: `T_${world.id()}`, path, startLine, line, isResolved: false, comments: [note] });
      return created(note);
    }),
    "PATCH /pulls/comments/(\\d+)": (call, id) => {
      const note = threadOf(id)?.comments[0];
      return note ? { json: Object.assign(note, call.body, { updated_at: world.now() }) } : NOT_FOUND;
    },
    "GET /pulls/comments/(\\d+)/reactions": (call, id) => paged(call, threadOf(id)?.reactions ?? []),
    "POST /pulls/(\\d+)/comments/(\\d+)/replies": on(({ threads }, call, id) => {
      const comments = threads.find((thread) => thread.comments[0]?.id === Number(id))?.comments;
      return comments ? created(comments[comments.push(world.note(me, sent(call).body)) - 1]) : NOT_FOUND;
    }),

    "POST /statuses/(\\w+)": (call, sha = "") => {
      if (!/^[^\u{10000}-\u{10ffff}]{0,140}$/u.test(sent(call).description)) return invalid("Bad description");
      return created({ id: world.statuses.push({ ...sent(call), id: world.id(), sha }) });
    },
    "GET /commits/(\\w+)/status": (call, sha) => {
      const latest = new Map(world.statuses.filter((each) => each.sha === sha).map((each) => [each.context, each]));
      const rows = Array.from(latest.values(), ({ id, context, state, description }) => ({
        id,
        context,
        state,
        description,
      }));
      return paged(call, rows, "statuses");
    },
    "GET /commits/(\\w+)/check-runs": (call, sha) => {
      const all = world.checks.filter((each) => each.head_sha === sha);
      const latest = new Map(all.map((each) => [`${each.suite} ${each.name}`, checkRun(each)]));
      return paged(call, [...latest.values()], "check_runs");
    },
    "GET /check-runs/(\\d+)": (_, id) => ({ json: [check(id)].map((found) => found && checkRun(found))[0] }),
    "GET /actions/runs": (call) => {
      const runs = world.runs.filter(({ head_sha }) => head_sha === call.url.searchParams.get("head_sha"));
      const rows = runs.map((run) => ({ ...run, event: "pull_request", html_url: `${world.url}/runs/${run.id}` }));
      return paged(call, rows, "workflow_runs");
    },
    "GET /actions/jobs/(\\d+)/logs": (_, id) =>
      check(id)?.log ? { status: 302, headers: { location: `${logsUrl}/${id}` } } : { status: 410, json: {} },
    "POST /actions/jobs/(\\d+)/rerun": (_, id) => {
      const job = check(id);
      if (!job || world.runs.some(({ status }) => status === "in_progress")) {
        return { status: 403, json: { message: "The workflow run containing this job is already running" } };
      }
      world.checks.push({ ...job, id: world.id(), status: "queued", conclusion: null });
      return created({});
    },

    "GET /git/commits/(\\w+)": (_, sha = "") => ({ json: commit(sha, hash(`tree of ${sha}`), false) }),
    "POST /git/(blobs|trees)": ({ body }) => created({ sha: hash(body) }),
    "POST /git/commits": (call) => {
      const isSigned = world.signs && me === USERS.bot && !sent(call).author;
      return created(commit(hash(call.body), sent(call).tree, isSigned));
    },
  };
}
