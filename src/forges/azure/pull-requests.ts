import { z } from "zod";
import { splitMarker, withMarker } from "../../domain/marker.js";
import { RemoteError } from "../../domain/remote-error.js";
import { oneLine } from "../../domain/text.js";
import type { Account } from "../../ports/discussion.js";
import type { ForgePullRequest, ForgeRepository, PullRequestText } from "../../ports/forge.js";
import { sameName } from "../web-address.js";
import { idOfOwner } from "./people.js";
import type { RepositoryApi } from "./repository-api.js";
import { branchOf, defuse, HEADS, identity, time } from "./shapes.js";
import { linkedWorkItem } from "./work-item-fields.js";

const TITLE_LIMIT = 400;
const DESCRIPTION_LIMIT = 4000;
const STATES = { active: "open", completed: "merged", abandoned: "closed" } as const;

const commit = z.object({ commitId: z.string() }).transform(({ commitId }) => commitId);
const listed = z.object({ pullRequestId: z.number(), forkSource: z.unknown().optional() });
const full = listed.extend({
  createdBy: identity,
  creationDate: time,
  title: z.string(),
  description: z.string().default(""),
  status: z.enum(["active", "completed", "abandoned"]),
  isDraft: z.boolean().default(false),
  sourceRefName: z.string(),
  targetRefName: z.string(),
  mergeStatus: z.string().optional(),
  lastMergeSourceCommit: commit.optional(),
  lastMergeTargetCommit: commit.optional(),
  lastMergeCommit: commit.optional(),
  closedBy: identity.optional(),
  closedDate: time.optional(),
  reviewers: z.array(identity).default([]),
});
type Full = z.output<typeof full>;

/** All that is ever written. The same requests could complete a pull request, given `status` or `autoCompleteSetBy`. */
interface WritableFields {
  readonly title?: string;
  readonly description?: string;
  readonly isDraft?: boolean;
  readonly sourceRefName?: string;
  readonly targetRefName?: string;
  readonly workItemRefs?: readonly { readonly id: string }[];
}

const textFields = ({ title, body, marker }: PullRequestText): WritableFields => ({
  title: oneLine(title, TITLE_LIMIT),
  description: withMarker(defuse(body), marker, DESCRIPTION_LIMIT),
});

export const holdsWhole = ({ body, marker }: PullRequestText): boolean =>
  withMarker(defuse(body), marker, Number.POSITIVE_INFINITY).length <= DESCRIPTION_LIMIT;

const readFull = async ({ send, root }: RepositoryApi, number: number): Promise<Full> =>
  (await send({ path: `${root}/pullrequests/${number}` })).as(full);

async function patch({ send, root }: RepositoryApi, number: number, json: WritableFields): Promise<void> {
  await send({ method: "PATCH", path: `${root}/pullrequests/${number}`, json });
}

export async function readPullRequest(api: RepositoryApi, number: number): Promise<ForgePullRequest> {
  return toPullRequest(api, await readFull(api, number));
}

const tipOf = async (api: RepositoryApi, ref: string): Promise<string | undefined> =>
  (await api.branches(branchOf(ref))).find(({ name }) => name === ref)?.objectId;

async function toPullRequest(api: RepositoryApi, found: Full): Promise<ForgePullRequest> {
  const state = STATES[found.status];
  const branch = branchOf(found.sourceRefName);
  // A pull request names the commits of its last trial merge, which lags behind a push to either branch.
  const isLive = state === "open" && !found.forkSource;
  const headCommit = (isLive ? await tipOf(api, found.sourceRefName) : undefined) ?? found.lastMergeSourceCommit;
  const isTried =
    headCommit === found.lastMergeSourceCommit &&
    ["conflicts", "succeeded"].includes(found.mergeStatus ?? "") &&
    (!isLive || (await tipOf(api, found.targetRefName)) === found.lastMergeTargetCommit);
  const ending = {
    at: found.closedDate ?? found.creationDate,
    by: found.closedBy,
    commit: state === "merged" ? found.lastMergeCommit : undefined,
  };
  return {
    number: found.pullRequestId,
    url: `${api.webUrl}/pullrequest/${found.pullRequestId}`,
    author: found.createdBy,
    title: found.title,
    ...splitMarker(found.description),
    state,
    draft: found.isDraft,
    branch,
    base: branchOf(found.targetRefName),
    headCommit: headCommit ?? "",
    // No ref holds just the head of a fork. It is a parent of the trial merge.
    headRef: found.forkSource ? `refs/pull/${found.pullRequestId}/merge` : found.sourceRefName,
    fromFork: Boolean(found.forkSource),
    conflicts: isTried ? found.mergeStatus === "conflicts" : undefined,
    createdAt: found.creationDate,
    ending: state === "open" ? undefined : ending,
  };
}

/** Newest first. */
export async function pullRequestNumbers(api: RepositoryApi, ref: string, status: "all" | "active"): Promise<number[]> {
  const query = { "searchCriteria.sourceRefName": ref, "searchCriteria.status": status };
  const rows = await api.list({ path: `${api.root}/pullrequests`, query }, listed);
  return rows
    .filter(({ forkSource }) => !forkSource)
    .map(({ pullRequestId }) => pullRequestId)
    .sort((a, b) => b - a);
}

/** Each is read on its own, since a list cuts descriptions short of their markers. */
export async function findPullRequests(api: RepositoryApi, branch: string): Promise<ForgePullRequest[]> {
  const numbers = await pullRequestNumbers(api, HEADS + branch, "all");
  const found: ForgePullRequest[] = [];
  for (const number of numbers) found.push(await readPullRequest(api, number));
  return found.filter((pullRequest) => pullRequest.branch === branch);
}

export async function createPullRequest(
  api: RepositoryApi,
  request: Parameters<ForgeRepository["createPullRequest"]>[0],
): Promise<ForgePullRequest> {
  const { branch, base, draft } = request;
  const workItem = linkedWorkItem(request.body);
  const json: WritableFields = {
    ...textFields(request),
    sourceRefName: HEADS + branch,
    targetRefName: HEADS + base,
    isDraft: draft,
    workItemRefs: workItem === undefined ? undefined : [{ id: workItem }],
  };
  const response = await api.send({ method: "POST", path: `${api.root}/pullrequests`, json, accept: [409] });
  if (response.status !== 409) return toPullRequest(api, response.as(full));

  const { message } = response.as(z.object({ message: z.string() }));
  const open = (await findPullRequests(api, branch)).find(({ state }) => state === "open");
  if (open) return open;
  const failure = message.startsWith("TF401179") ? "unavailable" : "rejected";
  throw new RemoteError(failure, `Azure DevOps refused a pull request from ${branch}: ${oneLine(message, 300)}`);
}

export const updatePullRequest = (api: RepositoryApi, number: number, text: PullRequestText): Promise<void> =>
  patch(api, number, textFields(text));

export async function markReady(api: RepositoryApi, number: number): Promise<void> {
  if ((await readFull(api, number)).isDraft) await patch(api, number, { isDraft: false });
}

export async function addLabel({ rows, send, root }: RepositoryApi, number: number, name: string): Promise<void> {
  const path = `${root}/pullRequests/${number}/labels`;
  const labels = await rows({ path }, z.object({ name: z.string() }));
  if (!labels.some((label) => sameName(label.name, name))) await send({ method: "POST", path, json: { name } });
}

/** This request also casts votes. So it never names the agent, nor anyone who is a reviewer already. */
export async function requestReviewers(api: RepositoryApi, number: number, owners: readonly string[], self: Account) {
  const { reviewers } = await readFull(api, number);
  const asked = new Set([self, ...reviewers].map(({ id }) => id));
  for (const owner of owners) {
    const id = await idOfOwner(api, owner);
    if (id === undefined || asked.has(id)) continue;
    asked.add(id);
    const path = `${api.root}/pullRequests/${number}/reviewers/${id}`;
    await api.send({ method: "PUT", path, json: { id, vote: 0 }, accept: [400] });
  }
}
