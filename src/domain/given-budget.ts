import type { JournalEvent } from "./journal.js";
import type { Run } from "./run.js";

/** The budget that a person gave when resuming the run, if `event` records one. */
export const budgetGivenIn = (event: JournalEvent): number | undefined =>
  event.type === "signal_received" && event.signal.type === "retry" ? event.signal.budgetUsd : undefined;

/** The run, with the latest such budget in place of the one that it started with. */
export function withLatestBudget({ run, entries }: { run: Run; entries: readonly JournalEvent[] }): Run {
  const budgetUsd = entries.map(budgetGivenIn).findLast((usd) => usd !== undefined);
  return budgetUsd === undefined ? run : { ...run, request: { ...run.request, budgetUsd } };
}
