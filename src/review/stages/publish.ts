import { type JournalEvent, lastEntry } from "../../domain/journal.js";
import type { Review } from "../../domain/review.js";
import { plural } from "../../domain/text.js";
import type { ReviewContext } from "../context.js";

/** Something outside the run failed. A retry goes on from what the journal holds. */
export function blocked(cause: string, reason: string): JournalEvent {
  return { type: "run_ended", finalStatus: "blocked", reason, handBack: { cause, tried: [], questions: [] } };
}

export async function publish(context: ReviewContext, signal: AbortSignal): Promise<JournalEvent[]> {
  const { held } = context;
  const completed = lastEntry(held.entries, "review_completed");
  if (!completed) throw new Error("There is no review to publish.");
  const { review, failure = "review" } = completed;
  const ending: JournalEvent =
    review.status === "failed"
      ? blocked(failure, review.summary)
      : { type: "run_ended", finalStatus: "ready_for_review", reason: reasonOf(review) };

  const outlet = await context.outlet();
  // Without a base there are no settings to post by.
  if (!outlet || review.base === "") return [ending];
  const [repository, settings] = [await context.repository(), await context.settings()];
  return [...(await outlet.publish({ held, repository, settings, signal }, review)), ending];
}

const reasonOf = ({ status, summary, findings }: Review): string =>
  status === "skipped" ? summary : `The review has ${plural(findings.length, "new finding")}.`;
