import { z } from "zod";
import type { Comment } from "../../ports/discussion.js";
import type { ForgeRepository, ReviewThread } from "../../ports/forge.js";
import { splitThreadTag, withThreadTag } from "../thread-tag.js";
import { time } from "../time.js";
import type { GiteaApi } from "./api.js";
import { giteaDiscussion, markedBody, readComments, toComment } from "./comments.js";
import { account, comment, listOf, someone } from "./shapes.js";

const review = z.object({
  id: z.number(),
  user: someone,
  state: z.string(),
  body: z.string(),
  dismissed: z.boolean(),
  comments_count: z.number(),
  submitted_at: time,
});
const lineComment = comment.extend({
  pull_request_review_id: z.number(),
  path: z.string(),
  position: z.number(),
  original_position: z.number(),
  resolver: account.nullish(),
});
type Review = z.output<typeof review>;
type LineComment = z.output<typeof lineComment>;

export function giteaReviews(api: GiteaApi, route: string): Pick<ForgeRepository, "reviewThreads" | "reply"> {
  const reviewsPath = (number: number): string => `${route}/pulls/${number}/reviews`;
  const readReviews = (number: number): Promise<Review[]> => api.list({ path: reviewsPath(number) }, review);

  async function readLineComments(number: number, reviews: readonly Review[]): Promise<LineComment[]> {
    const comments: LineComment[] = [];
    for (const { id } of reviews.filter(({ comments_count }) => comments_count > 0)) {
      comments.push(...(await api.get(`${reviewsPath(number)}/${id}/comments`, listOf(lineComment))));
    }
    return comments.sort((a, b) => a.id - b.id);
  }

  return {
    async reviewThreads(number) {
      const self = await api.self();
      const reviews = (await readReviews(number)).filter(({ state }) => state !== "PENDING");
      const requests = reviews.filter(({ state, body }) => state === "REQUEST_CHANGES" && body.trim());
      const remarks = requests.length > 0 ? await readComments(api, route, number) : [];
      const answersTo = (id: string): Comment[] =>
        remarks.filter(({ user, body }) => user.id === self.id && splitThreadTag(body).threadId === id).map(toComment);

      return [
        ...requests.map((request) => requestThread(request, reviews, answersTo)),
        ...lineThreads(await readLineComments(number, reviews), reviews, self.id),
      ].sort((a, b) => (a.comments[0]?.createdAt ?? 0) - (b.comments[0]?.createdAt ?? 0));
    },

    async reply(number, thread, body, marker) {
      const tagged = withThreadTag(thread.id, body);
      if (thread.path === undefined) {
        await giteaDiscussion(api, route, number).create(tagged, marker);
        return;
      }
      // The API has no reply. A new review on the same line shows in the same conversation.
      const place = thread.line ? { new_position: thread.line } : { old_position: Number(thread.id.split(":")[2]) };
      await submitComment(api, route, number, { path: thread.path, ...place, body: markedBody(tagged, marker) });
    },
  };
}

/** A comment on a line is a review of its own, with no verdict. */
export async function submitComment(api: GiteaApi, route: string, number: number, comment: object, commit?: string) {
  const path = `${route}/pulls/${number}/reviews`;
  // Gitea stores a review's comments before it submits it. What a failed attempt left would go out with this one.
  const self = await api.self();
  for (const { id, state, user } of await api.list({ path }, review)) {
    if (state !== "PENDING" || user.id !== self.id) continue;
    await api.send({ method: "DELETE", path: `${path}/${id}`, accept: [404] });
  }
  await api.send({ method: "POST", path, json: { event: "COMMENT", commit_id: commit, comments: [comment] } });
}

function requestThread(
  request: Review,
  reviews: readonly Review[],
  answersTo: (id: string) => Comment[],
): ReviewThread {
  const id = `review:${request.id}`;
  const asked = { id, author: request.user, body: request.body, createdAt: request.submitted_at };
  return { id, settled: isWithdrawn(request, reviews), comments: [asked, ...answersTo(id)] };
}

/** Gitea also marks a review as dismissed when its author asks for more changes, which withdraws nothing. */
function isWithdrawn({ id, user, dismissed }: Review, reviews: readonly Review[]): boolean {
  const later = reviews.filter((other) => other.user.id === user.id && other.id > id);
  if (later.some(({ state }) => state === "APPROVED")) return true;
  return dismissed && !later.some(({ state }) => state === "REQUEST_CHANGES");
}

/** A reply made in the browser joins the review that it answers. One of the agent's names its thread instead. */
function lineThreads(comments: readonly LineComment[], reviews: readonly Review[], selfId: string): ReviewThread[] {
  const threads = new Map<string, [LineComment, ...LineComment[]]>();
  const threadAt = new Map<string, string>();
  for (const each of comments) {
    const place = JSON.stringify([each.pull_request_review_id, each.path, each.position, each.original_position]);
    const named = each.user.id === selfId ? splitThreadTag(each.body).threadId : undefined;
    // The id keeps the line on the old side, which a reply needs and the port has no field for.
    const id = named ?? threadAt.get(place) ?? `line:${each.id}:${each.original_position}`;
    threadAt.set(place, id);
    if (!threads.get(id)?.push(each)) threads.set(id, [each]);
  }

  return [...threads].map(([id, thread]) => {
    const [first] = thread;
    const origin = reviews.find((candidate) => candidate.id === first.pull_request_review_id);
    return {
      id,
      path: first.path,
      line: first.position || undefined,
      settled: thread.some(({ resolver }) => resolver) || (origin !== undefined && isWithdrawn(origin, reviews)),
      resolvedBy: thread.find(({ resolver }) => resolver)?.resolver ?? undefined,
      comments: thread.map(toComment),
    };
  });
}
