import { shareText } from "../../domain/evaluation-words.js";
import type { Trial } from "../../domain/rollout.js";
import { DECISIVE_EVIDENCE, evidenceOfHarm, type Observation } from "../statistics/sequential-test.js";

/** A ticket drew its arm once, so only its first result is evidence. */
export function observationsOf(trials: readonly Trial[]): Observation[] {
  const seen = new Set<string>();
  return trials.flatMap(({ enrolment: { ticket, settings, share }, result }) => {
    if (!result || result.outcome === "void" || seen.has(ticket)) return [];
    seen.add(ticket);
    return { isNew: settings !== undefined, share, succeeded: result.outcome === "succeeded" };
  });
}

/** Why the canary must be withdrawn, if it must. */
export function groundsForWithdrawal(trials: readonly Trial[]): string | undefined {
  const observations = observationsOf(trials);
  const decisive = evidenceOfHarm(observations).findIndex((evidence) => evidence >= DECISIVE_EVIDENCE);
  if (decisive < 0) return undefined;
  const score = (isNew: boolean): string => {
    const own = observations.slice(0, decisive + 1).filter((each) => each.isNew === isNew);
    const merged = own.filter(({ succeeded }) => succeeded).length;
    return `${merged} of ${own.length} (${shareText(merged / Math.max(1, own.length))})`;
  };
  return `Tickets merged with the new settings: ${score(true)}. With the current ones: ${score(false)}.`;
}
