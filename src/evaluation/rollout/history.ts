import type { JournalEntry } from "../../domain/journal.js";
import type { TicketShape } from "../../policy/admission/limits.js";

/** What a run had spent at each point where a smaller budget would have ended it. */
interface Course {
  readonly costUsd: number;
  /** The least cost budget that would have paid for each of its requests. */
  readonly neededUsd: number;
  /** At each failed proof before its first pull request. */
  readonly failedProofs: readonly number[];
  readonly ciRepairs: readonly number[];
  readonly freshStarts: readonly number[];
}

/** One run whose end is known: a live ticket, or an attempt in an evaluation. */
export interface PastRun extends Course {
  /** Equal for the attempts at one task. */
  readonly ticket: string;
  readonly repo: string;
  /** Absent where the ticket was a commit's message, which says nothing of real tickets. */
  readonly shape?: TicketShape;
  readonly merged: boolean;
}

export function courseOf(entries: readonly JournalEntry[]): Course {
  let [costUsd, neededUsd, isPublished] = [0, 0, false];
  const failedProofs: number[] = [];
  const ciRepairs: number[] = [];
  const freshStarts: number[] = [];
  for (const entry of entries) {
    if (entry.type === "model_requested") neededUsd = Math.max(neededUsd, costUsd + (entry.ifLost?.costUsd ?? 0));
    if (entry.type === "model_charged") costUsd += entry.charge.costUsd;
    if (entry.type === "pull_request_published") isPublished = true;
    if (entry.type === "proof_recorded" && entry.proof.verdict === "failed" && !isPublished) failedProofs.push(costUsd);
    if (entry.type === "attempt_started") freshStarts.push(costUsd);
    if (entry.type === "round_started" && entry.round.cause === "ci") ciRepairs.push(costUsd);
  }
  return { costUsd, neededUsd: Math.max(neededUsd, costUsd), failedProofs, ciRepairs, freshStarts };
}
