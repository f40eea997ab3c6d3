import { type EntryOf, entriesOf, type JournalEntry, type JournalEvent, lastEntry } from "../domain/journal.js";
import { NO_BRIEFING, type Recheck, type ReviewBriefing } from "../domain/review.js";
import type { ReviewStage } from "../domain/run.js";

export const enter = (stage: ReviewStage): JournalEvent => ({ type: "stage_entered", stage });
export const limitation = (note: string): JournalEvent => ({ type: "review_limited", note });

export function pinnedTarget(entries: readonly JournalEntry[]): string {
  const pinned = lastEntry(entries, "target_pinned");
  if (!pinned) throw new Error("The review has no target yet.");
  return pinned.commit;
}

export function scopeOf(entries: readonly JournalEntry[]): EntryOf<"review_scoped"> {
  const scope = lastEntry(entries, "review_scoped");
  if (!scope) throw new Error("The review has no scope yet.");
  return scope;
}

export const briefingOf = (entries: readonly JournalEntry[]): ReviewBriefing =>
  lastEntry(entries, "review_briefed")?.briefing ?? NO_BRIEFING;

/** The entries since a failed review was last retried. */
export function currentAttempt(entries: readonly JournalEntry[]): readonly JournalEntry[] {
  return entries.slice(lastEntry(entries, "review_completed")?.seq ?? 0);
}

/** The latest word on each earlier finding. */
export function rechecksOf(entries: readonly JournalEntry[]): Recheck[] {
  const all = entriesOf(entries, "finding_rechecked").map(({ recheck }) => recheck);
  return [...new Map(all.map((recheck) => [recheck.finding.fingerprint, recheck])).values()];
}

/** The candidates on which a verifier has given its word. */
export function decidedCandidates(entries: readonly JournalEntry[]): Set<string> {
  const dropped = entriesOf(entries, "candidate_dropped").filter(({ outcome }) => outcome !== "unverified");
  return new Set([...dropped, ...entriesOf(entries, "candidate_confirmed")].map(({ candidate }) => candidate));
}

export const unverifiedCandidates = (entries: readonly JournalEntry[]): EntryOf<"candidate_dropped">[] =>
  entriesOf(currentAttempt(entries), "candidate_dropped").filter(({ outcome }) => outcome === "unverified");
