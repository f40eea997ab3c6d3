import { commandIn, reviewCommandIn } from "../../domain/comment-command.js";
import type { ReviewRequest } from "../../domain/follow-events.js";
import { FINDING_ID, isReviewersMarker } from "../../domain/posted-finding.js";
import { clipMiddle } from "../../domain/text.js";
import { visibleMarkdown } from "../../domain/visible-markdown.js";
import type { Account, Comment } from "../../ports/discussion.js";
import { roundsOf } from "./rounds.js";
import type { Watch } from "./watch.js";

const LONGEST_REQUEST = 6000;
const MOST_REQUESTS = 40;
export const QUESTION_MARKER = "question:";

/** Whether a comment speaks to the agent: by a whole word, outside quotations and code. */
function addresses({ body }: Comment, self: Account): boolean {
  const spaced = (text: string): string =>
    ` ${text
      .toLowerCase()
      .replace(/\[bot\]|[\s,:;!?()]+|\.(?!\S)/g, " ")
      .trim()} `;
  const words = spaced(body.replace(/```[\s\S]*?(?:```|$)|`[^`\n]*`|^ {0,3}>.*/gm, " "));
  return ["/pullwright", `@${self.name}`].some((name) => words.includes(spaced(name)));
}

/** "/pullwright fix the typo" names no finding, and is a request like any other. */
function isForReviewer({ body }: Comment, self: Account): boolean {
  const command = reviewCommandIn(body, self.name);
  return command !== undefined && (command.verb !== "fix" || FINDING_ID.test(command.rest));
}

/**
 * What people with write access have asked for and no round has taken up: open review threads, and comments that
 * speak to the agent or follow its question. What anyone else writes never reaches the model.
 */
export async function openRequests({ context, forge: { repository, self }, live }: Watch): Promise<ReviewRequest[]> {
  const taken = new Set(
    roundsOf(context.held.entries, "review").flatMap(({ round }) => round.requests.map(keyOfRequest)),
  );
  const rights = new Map<string, Promise<boolean>>();
  const counts = (comment: Comment): Promise<boolean> => {
    const { author } = comment;
    // Commands are the service's to read.
    if (author.id === self.id || commandIn(comment.body, self.name) || isForReviewer(comment, self))
      return Promise.resolve(false);
    const mayWrite = rights.get(author.id) ?? repository.canWrite(author);
    rights.set(author.id, mayWrite);
    return mayWrite;
  };

  const [allThreads, allComments] = await Promise.all([
    repository.reviewThreads(live.number),
    repository.discussion(live.number).list(),
  ]);
  // The reviewer shares the account. It answers in its own threads, and hands over what a maintainer wants fixed.
  const isReviewers = (comment?: Comment): boolean =>
    comment?.author.id === self.id && isReviewersMarker(comment.marker);
  const threads = allThreads.filter((thread) => !isReviewers(thread.comments[0]));
  const comments = allComments.filter((comment) => !isReviewers(comment));
  const lastOwn = comments.findLastIndex(({ author }) => author.id === self.id);
  const asked = comments[lastOwn]?.marker?.startsWith(QUESTION_MARKER) === true;
  // Azure DevOps shows some comments both as a thread and in the discussion.
  const isInThread = ({ createdAt, body }: Comment): boolean =>
    threads.some(
      (thread) => !thread.settled && thread.comments.some((each) => each.createdAt === createdAt && each.body === body),
    );
  const candidates = [
    ...threads.flatMap(({ id, path, line, settled, comments: said }) =>
      settled
        ? []
        : said.map((comment) => ({ comment, threadId: id, place: path && (line ? `${path}:${line}` : path) })),
    ),
    ...comments.flatMap((comment, index) =>
      (addresses(comment, self) || (asked && index > lastOwn)) && !isInThread(comment) ? { comment } : [],
    ),
  ];

  const requests: ReviewRequest[] = [];
  for (const { comment, ...where } of candidates) {
    const text = clipMiddle(visibleMarkdown(comment.body).trim(), LONGEST_REQUEST);
    const request = { commentId: comment.id, by: comment.author.name, text, ...where };
    if (text && !taken.has(keyOfRequest(request)) && (await counts(comment))) requests.push(request);
  }
  return requests.slice(0, MOST_REQUESTS);
}

/** A forge may number review comments and plain ones separately. */
export const keyOfRequest = ({ threadId = "", commentId }: ReviewRequest): string => `${threadId}/${commentId}`;
