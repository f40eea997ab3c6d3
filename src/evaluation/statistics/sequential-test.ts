import { sum } from "./averages.js";

/** By Ville's inequality, an equal or better configuration ever reaches this with a chance of at most 1 in 20. */
export const DECISIVE_EVIDENCE = 20;
/** The share of its wealth that each bettor can lose on one ticket. The bold find a large gap, the timid a small one. */
const STAKES = [0.05, 0.15, 0.3, 0.5, 0.75];

export interface Observation {
  readonly isNew: boolean;
  /** The chance that this ticket had of getting the new configuration. */
  readonly share: number;
  readonly succeeded: boolean;
}

/**
 * The evidence, after each ticket, that the new configuration succeeds less often. It is the wealth of bettors who
 * see how a ticket ended and bet, at the lottery's own odds, that failures were the new one's and successes the old
 * one's. Unless that is so the game is at best fair, however often one looks, and even if tickets grow harder or the
 * share is changed.
 */
export function evidenceOfHarm(observations: readonly Observation[]): number[] {
  let wealths = STAKES.map(() => 1);
  let [oldSuccesses, oldTickets] = [1, 2];
  return observations.map(({ isNew, share, succeeded }) => {
    const usual = oldSuccesses / oldTickets;
    const worstLoss = Math.max((1 - share) * (1 - usual), share * usual);
    const gain = ((Number(isNew) - share) * (usual - Number(succeeded))) / worstLoss;
    // The cap only ever takes wealth away, and keeps it a number.
    wealths = STAKES.map((stake, index) => Math.min(1e12, (wealths[index] ?? 1) * (1 + stake * gain)));
    if (!isNew) [oldSuccesses, oldTickets] = [oldSuccesses + Number(succeeded), oldTickets + 1];
    return sum(wealths) / wealths.length;
  });
}
