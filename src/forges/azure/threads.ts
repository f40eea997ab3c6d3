import { z } from "zod";
import { splitMarker, withMarker } from "../../domain/marker.js";
import { RemoteError } from "../../domain/remote-error.js";
import type { Account, Comment, Discussion } from "../../ports/discussion.js";
import type { ReviewThread } from "../../ports/forge.js";
import type { RepositoryApi } from "./repository-api.js";
import { defuse, editTime, identity, property, time, withNamedMention } from "./shapes.js";

const COMMENT_LIMIT = 150_000;
const RESOLVED = ["fixed", "wontFix", "closed", "byDesign"];

const position = z.object({ line: z.number() }).nullish();
const thread = z.object({
  id: z.number(),
  publishedDate: time,
  status: z.string().default("unknown"),
  isDeleted: z.boolean().optional(),
  threadContext: z.object({ filePath: z.string().nullish(), rightFileStart: position }).nullish(),
  comments: z.array(
    z.object({
      id: z.number(),
      author: identity,
      content: z.string().nullish(),
      publishedDate: time,
      lastContentUpdatedDate: time.optional(),
      commentType: z.string().optional(),
      isDeleted: z.boolean().optional(),
    }),
  ),
  identities: z.record(z.string(), identity).nullish(),
  properties: z
    .object({
      CodeReviewVoteResult: property.optional(),
      CodeReviewVotedByIdentity: property.optional(),
      CodeReviewVotedByTfId: property.optional(),
    })
    .nullish(),
});
type Thread = z.output<typeof thread>;

export const threadsPath = ({ root }: RepositoryApi, number: number): string =>
  `${root}/pullRequests/${number}/threads`;
export const contentOf = (body: string, marker: string) => ({
  content: withMarker(defuse(body), marker, COMMENT_LIMIT),
});

async function readThreads(api: RepositoryApi, number: number): Promise<Thread[]> {
  const threads = await api.rows({ path: threadsPath(api, number) }, thread);
  return threads.filter(({ isDeleted }) => !isDeleted).sort((a, b) => a.id - b.id);
}

/** Comments are numbered within their thread, so an id is `THREAD/COMMENT`. */
function commentsOf({ id: threadId, comments }: Thread, self: Account): Comment[] {
  return comments
    .filter(({ isDeleted, commentType }) => !isDeleted && commentType !== "system" && commentType !== "codeChange")
    .map(({ id, author, content, publishedDate, lastContentUpdatedDate }) => ({
      id: `${threadId}/${id}`,
      author,
      createdAt: publishedDate,
      editedAt: editTime(publishedDate, lastContentUpdatedDate),
      ...splitMarker(withNamedMention(content ?? "", self)),
    }));
}

export function discussionOf(api: RepositoryApi, number: number, self: () => Promise<Account>): Discussion {
  const path = threadsPath(api, number);
  return {
    async list() {
      const general = (await readThreads(api, number)).filter(({ threadContext }) => !threadContext?.filePath);
      const agent = await self();
      return general.flatMap((each) => commentsOf(each, agent)).sort((a, b) => a.createdAt - b.createdAt);
    },
    async create(body, marker) {
      // An active thread would hold up a policy that wants every comment resolved.
      const json = { status: "closed", comments: [{ ...contentOf(body, marker), commentType: "text" }] };
      const agent = await self();
      const [created] = commentsOf((await api.send({ method: "POST", path, json })).as(thread), agent);
      if (!created) throw new RemoteError("unavailable", "Azure DevOps made a thread without its comment.");
      return created;
    },
    async edit(id, body, marker) {
      const json = contentOf(body, marker);
      await api.send({ method: "PATCH", path: `${path}/${id.replace("/", "/comments/")}`, json });
    },
  };
}

/** A vote has no text. What its voter writes on the pull request as a whole is taken for the request. */
export async function reviewThreads(api: RepositoryApi, number: number, self: Account): Promise<ReviewThread[]> {
  const threads = await readThreads(api, number);
  const votes = threads.flatMap(voteOf);
  const objectors = new Set(votes.filter(({ value }) => value < 0).map(({ voter }) => voter));
  const approvedAt = new Map(votes.filter(({ value }) => value > 0).map(({ voter, at }) => [voter, at]));
  const isOvertaken = ({ author, createdAt }: Comment) => (approvedAt.get(author.id) ?? 0) > createdAt;

  return threads.flatMap((thread) => {
    const comments = commentsOf(thread, self);
    const path = thread.threadContext?.filePath?.replace(/^\//, "");
    if (!comments[0] || !(path || objectors.has(comments[0].author.id))) return [];
    const asks = comments.filter(({ author }) => author.id !== self.id);
    const settled = RESOLVED.includes(thread.status) || (asks.length > 0 && asks.every(isOvertaken));
    return [{ id: String(thread.id), path, line: thread.threadContext?.rightFileStart?.line, settled, comments }];
  });
}

/** Each vote leaves a system thread. Below zero is "wait for author" or "reject". */
function voteOf({ properties, identities, publishedDate }: Thread) {
  const voter =
    identities?.[properties?.CodeReviewVotedByIdentity ?? ""]?.id ?? properties?.CodeReviewVotedByTfId?.toLowerCase();
  return voter ? [{ voter, value: Number(properties?.CodeReviewVoteResult), at: publishedDate }] : [];
}

export async function reply(api: RepositoryApi, number: number, to: ReviewThread, body: string, marker: string) {
  const json = { ...contentOf(body, marker), parentCommentId: 1, commentType: "text" };
  await api.send({ method: "POST", path: `${threadsPath(api, number)}/${encodeURIComponent(to.id)}/comments`, json });
}
