import { z } from "zod";
import { splitMarker, withMarker } from "../../domain/marker.js";
import { RemoteError } from "../../domain/remote-error.js";
import { oneLine } from "../../domain/text.js";
import type { ForgePullRequest, ForgeRepository, PullRequestText } from "../../ports/forge.js";
import { time } from "../time.js";
import { sameName } from "../web-address.js";
import type { RepositoryApi } from "./api.js";
import { author, BODY_LIMIT, text, user } from "./shapes.js";

const TITLE_LIMIT = 256;
const MARK_READY = `mutation MarkReady($id: ID!) {
  markPullRequestReadyForReview(input: { pullRequestId: $id }) { pullRequest { isDraft } }
}`;

const side = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.number() }).nullable() });
const listed = z.object({ number: z.number(), head: side, base: side });
const full = listed.extend({
  node_id: z.string(),
  html_url: z.string(),
  user: author,
  title: z.string(),
  body: text,
  state: z.enum(["open", "closed"]),
  draft: z.boolean().default(false),
  mergeable: z.boolean().nullable(),
  merged: z.boolean(),
  merged_by: user.nullable(),
  merge_commit_sha: z.string().nullish(),
  created_at: time,
  closed_at: time.nullable(),
});
type Full = z.output<typeof full>;

const refusal = z.object({
  message: z.string(),
  errors: z.array(z.union([z.string(), z.record(z.string(), z.unknown())])).default([]),
});

const textFields = ({ title, body, marker }: PullRequestText) => ({
  title: oneLine(title, TITLE_LIMIT),
  body: withMarker(body, marker, BODY_LIMIT),
});

const readFull = async ({ rest, root }: RepositoryApi, number: number): Promise<Full> =>
  (await rest({ path: `${root}/pulls/${number}` })).as(full);

export async function readPullRequest(api: RepositoryApi, number: number): Promise<ForgePullRequest> {
  const found = await readFull(api, number);
  return { ...toPullRequest(found), ending: await endingOf(api, found) };
}

function toPullRequest(found: Full): ForgePullRequest {
  return {
    number: found.number,
    url: found.html_url,
    author: found.user,
    title: found.title,
    ...splitMarker(found.body),
    state: found.merged ? "merged" : found.state,
    draft: found.draft,
    branch: found.head.ref,
    base: found.base.ref,
    headCommit: found.head.sha,
    headRef: `refs/pull/${found.number}/head`,
    fromFork: found.head.repo?.id !== found.base.repo?.id,
    conflicts: found.mergeable === null ? undefined : !found.mergeable,
    createdAt: found.created_at,
  };
}

async function endingOf({ rest, root }: RepositoryApi, found: Full): Promise<ForgePullRequest["ending"]> {
  if (found.state === "open") return undefined;
  const at = found.closed_at ?? found.created_at;
  // Until a merge, `merge_commit_sha` is only a trial merge.
  if (found.merged) return { at, by: found.merged_by ?? undefined, commit: found.merge_commit_sha ?? undefined };
  const issue = (await rest({ path: `${root}/issues/${found.number}` })).as(z.object({ closed_by: user.nullish() }));
  return { at, by: issue.closed_by ?? undefined };
}

export async function findPullRequests(api: RepositoryApi, branch: string): Promise<ForgePullRequest[]> {
  const query = { head: `${api.owner}:${branch}`, state: "all", sort: "created", direction: "desc" };
  const rows = await api.list({ path: `${api.root}/pulls`, query }, z.array(listed));
  const found: ForgePullRequest[] = [];
  for (const { number, head, base } of rows) {
    // The filter names an owner, who may also own a fork.
    if (head.ref === branch && head.repo?.id === base.repo?.id) found.push(await readPullRequest(api, number));
  }
  return found;
}

export async function createPullRequest(
  api: RepositoryApi,
  request: Parameters<ForgeRepository["createPullRequest"]>[0],
): Promise<ForgePullRequest> {
  const { branch, base, draft } = request;
  const json = { ...textFields(request), head: branch, base, draft };
  const response = await api.rest({ method: "POST", path: `${api.root}/pulls`, json, accept: [422] });
  if (response.status !== 422) return toPullRequest(response.as(full));

  // These refusals differ only in their text.
  const reason = reasonOf(response.as(refusal));
  if (draft && /draft pull requests are not supported/i.test(reason)) {
    return createPullRequest(api, { ...request, draft: false });
  }
  if (!/pull request already exists/i.test(reason)) {
    throw new RemoteError("rejected", `GitHub refused a pull request from ${branch} to ${base}: ${reason}`);
  }
  const open = (await findPullRequests(api, branch)).find(({ state }) => state === "open");
  if (open) return open;
  throw new RemoteError("unavailable", `GitHub says that ${branch} has a pull request, but does not list it yet.`);
}

function reasonOf({ message, errors }: z.output<typeof refusal>): string {
  const details = errors.map((error) =>
    typeof error === "string" ? error : (error.message ?? `${error.field} is ${error.code}`),
  );
  return oneLine([message, ...details].join(". "), 500);
}

export async function updatePullRequest(api: RepositoryApi, number: number, text: PullRequestText): Promise<void> {
  await api.rest({ method: "PATCH", path: `${api.root}/pulls/${number}`, json: textFields(text) });
}

/** REST cannot end a draft. */
export async function markReady(api: RepositoryApi, number: number): Promise<void> {
  const { draft, node_id } = await readFull(api, number);
  if (draft) await api.graphql(MARK_READY, { id: node_id }, z.unknown());
}

/** One by one, since a single name that GitHub will not ask makes it refuse them all. */
export async function requestReviewers(api: RepositoryApi, number: number, owners: readonly string[]): Promise<void> {
  const path = `${api.root}/pulls/${number}/requested_reviewers`;
  for (const owner of new Set(owners)) {
    const [, login, team] = /^@([\w-]+)(?:\/([\w.-]+))?$/.exec(owner) ?? [];
    if (!login || (team && !sameName(login, api.owner))) continue;
    const json = team ? { team_reviewers: [team] } : { reviewers: [login] };
    // The right to see teams is optional.
    await api.rest({ method: "POST", path, json, accept: team ? [403, 422] : [422] });
  }
}
