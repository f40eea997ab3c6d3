import { z } from "zod";
import type { ForgeRepository, ReviewThread } from "../../ports/forge.js";
import type { GitlabApi } from "./api.js";
import { isPublicComment, markedBody, toComment } from "./notes.js";
import { type Note, note } from "./shapes.js";

/** Submitting a review stores its summary and its verdict one after the other, with nothing that ties them. */
const SAME_REVIEW_MS = 10_000;

const discussion = z.object({ id: z.string(), notes: z.array(note) });

export function gitlabReviews(api: GitlabApi, route: string): Pick<ForgeRepository, "reviewThreads" | "reply"> {
  const discussionsPath = (number: number): string => `${route}/merge_requests/${number}/discussions`;
  return {
    reviewThreads: async (number) => threadsOf(await api.list({ path: discussionsPath(number) }, discussion)),

    async reply(number, thread, body, marker) {
      const path = `${discussionsPath(number)}/${encodeURIComponent(thread.id)}/notes`;
      await api.send({ method: "POST", path, json: { body: markedBody(body, marker) } });
    },
  };
}

function threadsOf(discussions: readonly z.output<typeof discussion>[]): ReviewThread[] {
  const openings = discussions.flatMap(({ notes }) => notes.slice(0, 1));
  const verdicts = (wording: string): Note[] => openings.filter(({ system, body }) => system && body === wording);
  const approvals = verdicts("approved this merge request");
  const summaries = new Set(verdicts("requested changes").map((verdict) => summaryOf(verdict, openings)));

  return discussions.flatMap(({ id, notes }) => {
    const [first] = notes;
    if (!first || !isPublicComment(first) || !(first.position || summaries.has(first))) return [];
    const comments = notes.filter(isPublicComment);
    const lastWord = comments.findLast(({ author }) => author.id === first.author.id) ?? first;
    const isOvertaken = approvals.some(
      (approval) => approval.author.id === first.author.id && approval.id > lastWord.id,
    );
    return {
      id,
      path: first.position?.new_path ?? first.position?.old_path ?? undefined,
      line: first.position?.new_line ?? undefined,
      settled: isOvertaken || comments.every(({ resolved }) => resolved),
      resolvedBy: (first.resolved && first.resolved_by) || undefined,
      comments: comments.map(toComment),
    };
  });
}

function summaryOf(verdict: Note, openings: readonly Note[]): Note | undefined {
  const distance = ({ created_at }: Note): number => Math.abs(created_at - verdict.created_at);
  return openings
    .filter((each) => isPublicComment(each) && !each.position && each.author.id === verdict.author.id)
    .filter((each) => distance(each) <= SAME_REVIEW_MS)
    .sort((a, b) => distance(a) - distance(b) || b.id - a.id)[0];
}
