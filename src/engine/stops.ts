import type { EntryOf, JournalEntry } from "../domain/journal.js";
import { outageOfCause } from "../domain/outage.js";
import type { Run } from "../domain/run.js";

export type Stop = EntryOf<"run_ended" | "run_following">;

const isStop = (entry: JournalEntry): entry is Stop => entry.type === "run_ended" || entry.type === "run_following";

/** The entry that brought the run to rest, if it has ended or is following its pull request. */
export function currentStop(run: Run, entries: readonly JournalEntry[]): Stop | undefined {
  return run.status === "ended" || run.status === "following" ? entries.findLast(isStop) : undefined;
}

/** Whose passing outage a stop is, if it is one. */
export function outageBehind(stop: Stop | undefined): "provider" | "forge" | undefined {
  return stop?.finalStatus === "blocked" ? outageOfCause(stop.handBack?.cause) : undefined;
}

/** How many outages have stopped the run since it last got anywhere. */
export function outagesInARow(entries: readonly JournalEntry[]): number {
  const progress = entries.findLastIndex(
    (entry) => entry.type === "model_replied" || (isStop(entry) && !outageBehind(entry)),
  );
  return entries.slice(progress + 1).filter(isStop).length;
}
