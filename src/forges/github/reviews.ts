import { z } from "zod";
import { splitMarker, withMarker } from "../../domain/marker.js";
import type { Account, Comment } from "../../ports/discussion.js";
import type { ReviewThread } from "../../ports/forge.js";
import { collectPages } from "../pages.js";
import { splitThreadTag, withThreadTag } from "../thread-tag.js";
import { time } from "../time.js";
import type { RepositoryApi } from "./api.js";
import { discussionOf } from "./comments.js";
import { ACTOR_FRAGMENT, actor, author, BODY_LIMIT, PAGE_INFO, pageOf, text } from "./shapes.js";

const COMMENTS_FRAGMENT = `fragment comments on PullRequestReviewCommentConnection {
  ${PAGE_INFO}
  nodes { fullDatabaseId body createdAt lastEditedAt author { ...actor } pullRequestReview { state submittedAt } }
} ${ACTOR_FRAGMENT}`;

/** Only GraphQL tells whether a thread is resolved. */
const THREADS = `query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      ${PAGE_INFO}
      nodes { id isResolved resolvedBy { ...actor } path line originalLine comments(first: 50) { ...comments } }
    }
  } }
} ${COMMENTS_FRAGMENT}`;

const LATER_COMMENTS = `query LaterComments($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { ...comments } } }
} ${COMMENTS_FRAGMENT}`;

const comments = pageOf(
  z.object({
    fullDatabaseId: z.string(),
    body: text,
    createdAt: time,
    lastEditedAt: time.nullable(),
    author: actor,
    pullRequestReview: z.object({ state: z.string(), submittedAt: time.nullable() }).nullable(),
  }),
);
const lineThread = z.object({
  id: z.string(),
  isResolved: z.boolean(),
  resolvedBy: actor,
  path: z.string(),
  line: z.number().nullable(),
  originalLine: z.number().nullable(),
  comments,
});
const threadsPage = z
  .object({ repository: z.object({ pullRequest: z.object({ reviewThreads: pageOf(lineThread) }) }) })
  .transform(({ repository }) => repository.pullRequest.reviewThreads);
const laterComments = z.object({ node: z.object({ comments }) }).transform(({ node }) => node.comments);

const review = z.object({ id: z.number(), user: author, body: text, state: z.string(), submitted_at: time.nullish() });
type Review = z.output<typeof review>;

export async function reviewThreads(api: RepositoryApi, number: number, self: Account): Promise<ReviewThread[]> {
  const reviews = await api.list({ path: `${api.root}/pulls/${number}/reviews` }, z.array(review));
  const isOvertaken = overtakenBy(reviews);
  const onLines = await threadsOnLines(api, number, self, isOvertaken);

  const requests = reviews.filter(({ state, body }) => ["CHANGES_REQUESTED", "DISMISSED"].includes(state) && body);
  const said = requests.length > 0 ? await discussionOf(api, number).list() : [];
  const own = said.filter(({ author }) => author.id === self.id);
  const onWhole = requests.map(({ id, user, body, state, submitted_at }): ReviewThread => {
    const request = { id: String(id), author: user, createdAt: submitted_at ?? 0, ...splitMarker(body) };
    const threadId = `review:${id}`;
    const replies = own.flatMap((comment) => {
      const tagged = splitThreadTag(comment.body);
      return tagged.threadId === threadId ? [{ ...comment, body: tagged.text }] : [];
    });
    return { id: threadId, settled: state === "DISMISSED" || isOvertaken(request), comments: [request, ...replies] };
  });

  const start = (thread: ReviewThread): number => thread.comments[0]?.createdAt ?? 0;
  return [...onWhole, ...onLines].sort((a, b) => start(a) - start(b));
}

/** Whether a comment's author has approved since. */
function overtakenBy(reviews: readonly Review[]): (comment: Comment) => boolean {
  const approvals = reviews.filter(({ state }) => state === "APPROVED");
  const approvedAt = new Map(approvals.map(({ user, submitted_at }) => [user.id, submitted_at ?? 0]));
  return ({ author, createdAt }) => (approvedAt.get(author.id) ?? 0) > createdAt;
}

async function threadsOnLines(
  { graphql, owner, name }: RepositoryApi,
  number: number,
  self: Account,
  isOvertaken: (comment: Comment) => boolean,
): Promise<ReviewThread[]> {
  const threads: ReviewThread[] = [];
  const found = await collectPages("GitHub", (after) => graphql(THREADS, { owner, name, number, after }, threadsPage));
  for (const thread of found) {
    const rows = await collectPages("GitHub", async (after) =>
      after ? graphql(LATER_COMMENTS, { id: thread.id, after }, laterComments) : thread.comments,
    );
    const submitted = rows
      .filter(({ pullRequestReview }) => pullRequestReview?.state !== "PENDING")
      .map(({ fullDatabaseId: id, author, body, createdAt, lastEditedAt, pullRequestReview: review }) => ({
        // A comment drafted in a review counts from when others could see it.
        comment: {
          id,
          author,
          createdAt: review?.submittedAt ?? createdAt,
          editedAt: lastEditedAt ?? undefined,
          ...splitMarker(body),
        },
        dismissed: review?.state === "DISMISSED",
      }));
    if (submitted.length === 0) continue;
    const asks = submitted.filter(({ comment }) => comment.author.id !== self.id);
    const withdrawn = asks.length > 0 && asks.every(({ comment, dismissed }) => dismissed || isOvertaken(comment));
    threads.push({
      id: thread.id,
      path: thread.path,
      line: thread.line ?? thread.originalLine ?? undefined,
      settled: thread.isResolved || withdrawn,
      resolvedBy: thread.isResolved ? thread.resolvedBy : undefined,
      comments: submitted.map(({ comment }) => comment),
    });
  }
  return threads;
}

/** A review's own text takes no replies, so that answer is a comment on the pull request. */
export async function reply(api: RepositoryApi, number: number, thread: ReviewThread, body: string, marker: string) {
  if (thread.path === undefined) {
    await discussionOf(api, number).create(withThreadTag(thread.id, body), marker);
    return;
  }
  const firstId = encodeURIComponent(thread.comments[0]?.id ?? "");
  const path = `${api.root}/pulls/${number}/comments/${firstId}/replies`;
  await api.rest({ method: "POST", path, json: { body: withMarker(body, marker, BODY_LIMIT) } });
}
