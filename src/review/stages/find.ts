import { type JournalEvent, lastEntry } from "../../domain/journal.js";
import { JUDGED_CATEGORIES } from "../../domain/review.js";
import { failReview } from "../completion.js";
import type { ReviewContext } from "../context.js";
import { converse } from "../conversation.js";
import { briefingOf, enter, limitation, scopeOf } from "../history.js";
import { FINDER_PROMPT, finderOpening } from "../prompts/finder.js";
import { reportTool } from "../report-tool.js";

const NO_MODEL = "No model is set, so only the proof and the policy checks looked at this change.";

const overspent = (usd: number) =>
  `The reviews of this pull request have cost $${usd.toFixed(2)}, which reaches review.pullRequestUsd, so no model read this push. A maintainer can still ask for a review.`;

/** One step of the conversation in which the strong model reads the change and names its suspicions. */
export async function find(context: ReviewContext, signal: AbortSignal): Promise<JournalEvent[]> {
  const { entries } = context.held;
  if (lastEntry(entries, "candidates_found") || scopeOf(entries).paths.length === 0) return [enter("verify")];
  const { spentUsd, blockingCategories } = briefingOf(entries);
  if (spentUsd !== undefined) {
    // Pushing until the money is gone must not be a way past a gate.
    const gates = JUDGED_CATEGORIES.some((category) => blockingCategories.includes(category));
    return gates
      ? failReview(context, "budget", overspent(spentUsd))
      : [limitation(overspent(spentUsd)), enter("verify")];
  }
  const models = await context.models();
  if (!models?.describe("strong")) return [limitation(NO_MODEL), enter("verify")];

  const stop = await converse(
    context,
    {
      purpose: "find",
      models,
      system: FINDER_PROMPT,
      opening: () => finderOpening(context),
      conclusions: () => [reportTool(context)],
      readingTurns: 6,
      readingShare: 0.4,
    },
    signal,
  );
  return stop ? failReview(context, stop.cause, stop.reason) : [];
}
