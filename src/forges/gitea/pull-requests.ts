import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { splitMarker } from "../../domain/marker.js";
import { RemoteError } from "../../domain/remote-error.js";
import { oneLine } from "../../domain/text.js";
import type { ForgePullRequest, ForgeRepository, PullRequestText } from "../../ports/forge.js";
import { time } from "../time.js";
import { sameName } from "../web-address.js";
import { type GiteaApi, repositoryRoute } from "./api.js";
import { markedBody } from "./comments.js";
import { account, someone, timelineEvent } from "./shapes.js";

const DRAFT_PREFIX = /^(?:(?:WIP:|\[WIP\])\s*)+/i;
const TITLE_LIMIT = 250;
const CONFLICT_CHECK_MS = 1500;

// `ref` turns into refs/pull/N/head once the branch is deleted; `label` keeps the name.
const side = z.object({ label: z.string(), sha: z.string(), repo_id: z.number() });
const pull = z.object({
  number: z.number(),
  html_url: z.string(),
  user: someone,
  title: z.string(),
  body: z.string(),
  state: z.enum(["open", "closed"]),
  draft: z.boolean(),
  mergeable: z.boolean(),
  merge_base: z.string(),
  head: side,
  base: side,
  created_at: time,
  closed_at: time.nullish(),
  merged: z.boolean(),
  merged_at: time.nullish(),
  merged_by: account.nullish(),
  merge_commit_sha: z.string().nullish(),
});
type Pull = z.output<typeof pull>;

type PullRequests = Pick<
  ForgeRepository,
  "findPullRequests" | "pullRequest" | "createPullRequest" | "updatePullRequest" | "markReady" | "requestReviewers"
>;

export function giteaPullRequests(api: GiteaApi, repository: string): PullRequests {
  const route = repositoryRoute(repository);
  const path = `${route}/pulls`;
  const read = (number: number): Promise<Pull> => api.get(`${path}/${number}`, pull);
  const change = (number: number, json: object) => api.send({ method: "PATCH", path: `${path}/${number}`, json });

  async function from(branch: string, query: Record<string, string>): Promise<Pull[]> {
    const pulls = await api.list({ path, query }, pull);
    return pulls.filter(({ head, base }) => head.label === branch && head.repo_id === base.repo_id);
  }

  async function withCloser(found: Pull): Promise<ForgePullRequest> {
    const pullRequest = toPullRequest(found);
    if (pullRequest.state !== "closed" || !pullRequest.ending) return pullRequest;
    const events = await api.list({ path: `${route}/issues/${found.number}/timeline` }, timelineEvent);
    const by = events.findLast(({ type }) => type === "close")?.user;
    return { ...pullRequest, ending: { ...pullRequest.ending, by } };
  }

  return {
    async findPullRequests(branch) {
      // There is no filter by branch, and everyone's closed pull requests may fill thousands of pages.
      const open = await from(branch, { state: "open" });
      const own = await from(branch, { state: "all", poster: (await api.self()).name });
      const distinct = new Map([...open, ...own].map((found) => [found.number, found]));
      return Promise.all([...distinct.values()].sort((a, b) => b.number - a.number).map(withCloser));
    },

    async pullRequest(number) {
      const first = await read(number);
      if (!seemsToConflict(first)) return withCloser(first);
      await sleep(CONFLICT_CHECK_MS);
      const second = await read(number);
      return seemsToConflict(second) ? { ...toPullRequest(second), conflicts: true } : withCloser(second);
    },

    async createPullRequest({ branch, base, draft, ...text }) {
      const json = { head: branch, base, ...written(text, draft) };
      const response = await api.send({ method: "POST", path, json, accept: [409] });
      if (response.status !== 409) return toPullRequest(response.as(pull));
      const open = (await from(branch, { state: "open" })).find((found) => found.base.label === base);
      if (open) return toPullRequest(open);
      const said = oneLine(response.body.toString(), 300);
      throw new RemoteError("rejected", `Gitea refused a pull request from ${branch}: ${said}`);
    },

    async updatePullRequest(number, text) {
      await change(number, written(text, (await read(number)).draft));
    },

    async markReady(number) {
      const { title } = await read(number);
      if (DRAFT_PREFIX.test(title)) await change(number, { title: bare(title) });
    },

    async requestReviewers(number, owners) {
      // One unknown name would fail a request for several.
      for (const json of owners.flatMap((owner) => reviewRequest(owner, repository))) {
        await api.send({ method: "POST", path: `${path}/${number}/requested_reviewers`, json, accept: [404, 422] });
      }
    },
  };
}

function reviewRequest(owner: string, repository: string): object[] {
  const [, name, team] = /^@([^/]+)(?:\/(.+))?$/.exec(owner) ?? [];
  if (!name) return [];
  if (!team) return [{ reviewers: [name] }];
  return sameName(name, repository.split("/")[0] ?? "") ? [{ team_reviewers: [team] }] : [];
}

const bare = (title: string): string => title.replace(DRAFT_PREFIX, "") || "Untitled";

function written({ title, body, marker }: PullRequestText, draft: boolean): { title: string; body: string } {
  return { title: (draft ? "WIP: " : "") + bare(oneLine(title, TITLE_LIMIT)), body: markedBody(body, marker) };
}

const cannotConflict = ({ mergeable, merge_base, base }: Pull): boolean => mergeable || merge_base === base.sha;

/** `mergeable` is false for a conflict, but also for every draft, and while Gitea is checking. */
const seemsToConflict = (found: Pull): boolean => found.state === "open" && !found.draft && !cannotConflict(found);

function toPullRequest(found: Pull): ForgePullRequest {
  return {
    number: found.number,
    url: found.html_url,
    author: found.user,
    title: bare(found.title),
    ...splitMarker(found.body),
    state: found.merged ? "merged" : found.state,
    draft: found.draft,
    branch: found.head.label,
    base: found.base.label,
    headCommit: found.head.sha,
    headRef: `refs/pull/${found.number}/head`,
    fromFork: found.head.repo_id !== found.base.repo_id,
    conflicts: cannotConflict(found) ? false : undefined,
    createdAt: found.created_at,
    ending: endingOf(found),
  };
}

function endingOf(found: Pull): ForgePullRequest["ending"] {
  if (found.state === "open") return undefined;
  const at = found.merged_at ?? found.closed_at ?? found.created_at;
  return found.merged ? { at, by: found.merged_by ?? undefined, commit: found.merge_commit_sha ?? undefined } : { at };
}
