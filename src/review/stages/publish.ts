import { type JournalEvent, lastEntry } from "../../domain/journal.js";
import type { Review } from "../../domain/review.js";
import { plural } from "../../domain/text.js";
import type { ReviewContext } from "../context.js";

/** Something outside the run failed. A retry goes on from what the journal holds. */
export function blocked(cause: string, reason: string): JournalEvent {
  return { type: "run_ended", finalStatus: "blocked", reason, handBack: { cause, tried: [], questions: [] } };
}

/** Ends the run. Whoever asked for the review shows it, or posts it on its pull request. */
export async function publish({ held }: ReviewContext): Promise<JournalEvent[]> {
  const completed = lastEntry(held.entries, "review_completed");
  if (!completed) throw new Error("There is no review to publish.");
  const { review, failure = "review" } = completed;
  const ending: JournalEvent =
    review.status === "failed"
      ? blocked(failure, review.summary)
      : { type: "run_ended", finalStatus: "ready_for_review", reason: reasonOf(review) };
  return [ending];
}

const reasonOf = ({ status, summary, findings }: Review): string =>
  status === "skipped" ? summary : `The review has ${plural(findings.length, "new finding")}.`;
