import { DAY_MS } from "../../domain/durations.js";
import { type JournalEntry, lastEntry } from "../../domain/journal.js";
import type { TrialResult } from "../../domain/rollout.js";
import type { Run } from "../../domain/run.js";
import { spendOf } from "../../domain/spend.js";
import { oneLine } from "../../domain/text.js";
import { outageBehind } from "../../engine/stops.js";

const UNMERGED_DAYS = 30;

type Ending = [outcome: TrialResult["outcome"], reason: string];

/**
 * The first ending in a run's journal that says something of its settings, so that the time of asking makes no
 * difference. A ticket that was handed back has failed, even if a person then helped it along.
 */
export function verdictOn(run: Run, entries: readonly JournalEntry[]): TrialResult | undefined {
  const result = ([outcome, reason]: Ending, upTo = entries.length): TrialResult => {
    return { outcome, reason: oneLine(reason, 300), costUsd: spendOf(entries.slice(0, upTo)).usd };
  };
  const published = entries.find(({ type }) => type === "pull_request_published");
  for (const [index, entry] of entries.entries()) {
    const ending = endingIn(entry, run, published !== undefined && published.seq < entry.seq);
    if (ending) return result(ending, index + 1);
  }
  if (run.status === "ended" && !lastEntry(entries, "run_ended")) return result(["void", "Its journal has expired."]);
  const isStale = published && Date.now() - published.at > UNMERGED_DAYS * DAY_MS;
  return isStale ? result(["failed", `Not merged in ${UNMERGED_DAYS} days.`]) : undefined;
}

function endingIn(entry: JournalEntry, { request }: Run, isPublished: boolean): Ending | undefined {
  if (entry.type === "approval_requested" && request.dryRun) return ["failed", entry.reason];
  if (entry.type !== "run_ended" || outageBehind(entry)) return undefined;
  if (entry.finalStatus === "ready_for_review") return ["succeeded", entry.reason];
  return [entry.finalStatus === "abandoned" && !isPublished ? "void" : "failed", entry.reason];
}
