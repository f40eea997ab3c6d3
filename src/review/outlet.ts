import type { Settings } from "../config/settings.js";
import type { JournalEvent } from "../domain/journal.js";
import type { Review, ReviewBriefing } from "../domain/review.js";
import type { Repository } from "../ports/git.js";
import type { HeldRun } from "../ports/workflow.js";

export interface OutletContext {
  readonly held: HeldRun;
  readonly repository: Repository;
  /** From the base. */
  readonly settings: Settings;
  readonly signal: AbortSignal;
}

/** Where a review of a pull request gets its history from, and where it goes. A local review has none. */
export interface ReviewOutlet {
  /** Asked once. The answer is kept in the journal. */
  brief(context: OutletContext): Promise<ReviewBriefing>;
  /**
   * Called for a skipped or failed review too, and again after a crash or a retry, so it must look before it acts.
   * Its events are stored together with the run's end. A `RemoteError` blocks the run until it is retried.
   */
  publish(context: OutletContext, review: Review): Promise<readonly JournalEvent[]>;
}
