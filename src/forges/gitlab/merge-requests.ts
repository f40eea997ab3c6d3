import { z } from "zod";
import { splitMarker } from "../../domain/marker.js";
import { RemoteError } from "../../domain/remote-error.js";
import { oneLine } from "../../domain/text.js";
import type { ForgePullRequest, ForgeRepository, PullRequestText } from "../../ports/forge.js";
import { time } from "../time.js";
import type { GitlabApi } from "./api.js";
import { markedBody } from "./notes.js";
import { account, text } from "./shapes.js";

const DRAFT_PREFIX = /^(?:(?:draft:|\[draft\]|\(draft\))\s*)+/i;
const TITLE_LIMIT = 248;

const mergeRequest = z.object({
  iid: z.number(),
  web_url: z.string(),
  author: account,
  title: z.string(),
  description: text,
  state: z.string(),
  draft: z.boolean(),
  source_branch: z.string(),
  target_branch: z.string(),
  source_project_id: z.number().nullable(),
  target_project_id: z.number(),
  sha: z.string().nullish(),
  merge_status: z.string().optional(),
  has_conflicts: z.boolean(),
  reviewers: z.array(account).nullish(),
  created_at: time,
  updated_at: time,
  closed_at: time.nullish(),
  closed_by: account.nullish(),
  merged_at: time.nullish(),
  merge_user: account.nullish(),
  merge_commit_sha: z.string().nullish(),
  squash_commit_sha: z.string().nullish(),
});
type MergeRequest = z.output<typeof mergeRequest>;

type MergeRequests = Pick<
  ForgeRepository,
  | "findPullRequests"
  | "pullRequest"
  | "createPullRequest"
  | "updatePullRequest"
  | "markReady"
  | "addLabel"
  | "requestReviewers"
>;

export function gitlabMergeRequests(api: GitlabApi, route: string): MergeRequests {
  const path = `${route}/merge_requests`;
  const read = (number: number): Promise<MergeRequest> => api.get(`${path}/${number}`, mergeRequest);

  async function change(number: number, json: object): Promise<void> {
    await api.send({ method: "PUT", path: `${path}/${number}`, json });
  }

  /** The diff is made in the background, and until then a new merge request may name no commit. */
  async function withHead(found: MergeRequest): Promise<ForgePullRequest> {
    if (found.sha || found.state !== "opened") return toPullRequest(found, found.sha ?? "");
    const branch = `${route}/repository/branches/${encodeURIComponent(found.source_branch)}`;
    return toPullRequest(found, (await api.get(branch, z.object({ commit: z.object({ id: z.string() }) }))).commit.id);
  }

  async function findPullRequests(branch: string): Promise<ForgePullRequest[]> {
    const found = await api.list({ path, query: { source_branch: branch, state: "all" } }, mergeRequest);
    const own = found.filter((each) => each.source_project_id === each.target_project_id);
    return Promise.all(own.sort((a, b) => b.iid - a.iid).map(withHead));
  }

  async function userIds(owners: readonly string[]): Promise<string[]> {
    const ids: string[] = [];
    // A group cannot review, and an address finds only those who have published theirs.
    for (const owner of owners.filter((each) => /^@[\w.-]+$/.test(each))) {
      const users = await api.list({ path: "/users", query: { username: owner.slice(1) } }, account);
      ids.push(...users.map(({ id }) => id));
    }
    return ids;
  }

  return {
    findPullRequests,
    pullRequest: async (number) => withHead(await read(number)),

    async createPullRequest({ branch, base, draft, ...request }) {
      const json = { source_branch: branch, target_branch: base, ...written(request, draft) };
      const response = await api.send({ method: "POST", path, json, accept: [409] });
      if (response.status !== 409) return withHead(response.as(mergeRequest));
      const open = (await findPullRequests(branch)).find((each) => each.state === "open" && each.base === base);
      if (open) return open;
      const said = oneLine(response.body.toString(), 300);
      throw new RemoteError("rejected", `GitLab refused a merge request from ${branch}: ${said}`);
    },

    updatePullRequest: async (number, request) => change(number, written(request, (await read(number)).draft)),

    async markReady(number) {
      const { draft, title } = await read(number);
      if (draft) await change(number, { title: bare(title) });
    },

    addLabel: (number, label) => change(number, { add_labels: label }),

    async requestReviewers(number, owners) {
      const { author, reviewers } = await read(number);
      const asked = (reviewers ?? []).map(({ id }) => id);
      const more = (await userIds(owners)).filter((id) => id !== author.id && !asked.includes(id));
      // The list replaces the one before.
      if (more.length > 0) await change(number, { reviewer_ids: [...new Set([...asked, ...more])].map(Number) });
    },
  };
}

const bare = (title: string): string => title.replace(DRAFT_PREFIX, "") || "Untitled";

function written({ title, body, marker }: PullRequestText, draft: boolean): { title: string; description: string } {
  return { title: (draft ? "Draft: " : "") + bare(oneLine(title, TITLE_LIMIT)), description: markedBody(body, marker) };
}

function toPullRequest(found: MergeRequest, headCommit: string): ForgePullRequest {
  const isChecked = found.merge_status === "can_be_merged" || found.merge_status === "cannot_be_merged";
  return {
    number: found.iid,
    url: found.web_url,
    author: found.author,
    title: bare(found.title),
    ...splitMarker(found.description),
    // One that is `locked` is being merged, which may yet fail.
    state: found.state === "merged" || found.state === "closed" ? found.state : "open",
    draft: found.draft,
    branch: found.source_branch,
    base: found.target_branch,
    headCommit,
    headRef: `refs/merge-requests/${found.iid}/head`,
    fromFork: found.source_project_id !== found.target_project_id,
    conflicts: isChecked ? found.has_conflicts : undefined,
    createdAt: found.created_at,
    ending: endingOf(found),
  };
}

function endingOf(found: MergeRequest): ForgePullRequest["ending"] {
  if (found.state === "closed") return { at: found.closed_at ?? found.updated_at, by: found.closed_by ?? undefined };
  if (found.state !== "merged") return undefined;
  // A fast-forward makes no merge commit.
  const commit = found.merge_commit_sha ?? found.squash_commit_sha ?? found.sha ?? undefined;
  return { at: found.merged_at ?? found.updated_at, by: found.merge_user ?? undefined, commit };
}
