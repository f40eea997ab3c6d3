import type { JournalEntry, JournalEvent } from "./journal.js";

/** From such an event on, the run has other files and a new conversation. */
export const beginsAttempt = ({ type }: JournalEvent): boolean =>
  type === "attempt_started" || type === "attempt_restored";

/** The entries of the attempt under way. Nothing that an earlier one planned, saw or was told belongs to it. */
export function currentAttempt(entries: readonly JournalEntry[]): readonly JournalEntry[] {
  const start = entries.findLastIndex(beginsAttempt);
  return start < 0 ? entries : entries.slice(start);
}
