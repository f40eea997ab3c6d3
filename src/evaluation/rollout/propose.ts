import type { Forecast } from "../../domain/rollout.js";
import { groupBy } from "../report/measured.js";
import { mean, sum } from "../statistics/averages.js";
import { rateOf } from "../statistics/intervals.js";
import { lotOf } from "../statistics/lottery.js";
import type { PastRun } from "./history.js";
import type { Rule } from "./rules.js";

const FEWEST_TICKETS = 20;
const FEWEST_AFFECTED = 5;
const MERGES_KEPT = 0.9;
/** Each rule must bring the price of a merge down to this share. */
const GAIN = 0.9;
/** Taking a ticket is never quite free, so with a model that is, the merge rate decides. */
const OVERHEAD_USD = 0.01;
const FOLDS = 5;

/** The runs of one ticket. */
type Ticket = readonly [PastRun, ...PastRun[]];
/** Undefined for a ticket that is not admitted. */
type Fate = { readonly merged: number; readonly usd: number } | undefined;

export interface Choice {
  readonly asItWas: Forecast;
  readonly steps: readonly { readonly rule: Rule; readonly forecast: Forecast }[];
  readonly heldOut: Forecast | null;
  readonly reason: string;
}

/** Chooses the rules that would have made a merge cheapest, and keeps them only if they hold on tickets left out. */
export function chooseRules(runs: readonly PastRun[], candidates: readonly Rule[]): Choice {
  const tickets = [...groupBy(runs, ({ ticket }) => ticket).values()];
  const asItWas = forecastOf(fatesOf(tickets, []));
  const nothing = (reason: string): Choice => ({ asItWas, steps: [], heldOut: null, reason });
  if (tickets.length < FEWEST_TICKETS) {
    return nothing(
      `It takes ${FEWEST_TICKETS} tickets with a known end to propose rules, and there are ${tickets.length}.`,
    );
  }
  if (asItWas.merged === 0) return nothing("No ticket was merged, so no rule can tell which to take.");
  const rules = fit(tickets, candidates);
  if (rules.length === 0) return nothing("No stricter setting would have made merges clearly cheaper.");

  const folds = groupBy(tickets, ([{ ticket }]) => String(Math.floor(lotOf("fold", ticket) * FOLDS)));
  const heldOut = forecastOf(
    [...folds].flatMap(([fold, own]) => {
      const others = [...folds].flatMap(([other, theirs]) => (other === fold ? [] : theirs));
      return fatesOf(own, fit(others, candidates));
    }),
  );
  if (priceOf(heldOut) > GAIN * priceOf(asItWas) || heldOut.merged < MERGES_KEPT ** 2 * asItWas.merged) {
    return nothing("Some rules fit these tickets, but did not hold on those that were left out of the choice.");
  }
  return {
    asItWas,
    steps: rules.map((rule, index) => ({ rule, forecast: forecastOf(fatesOf(tickets, rules.slice(0, index + 1))) })),
    heldOut,
    reason: "These rules would have made merges cheaper. Expect the held-out figures, since the others are fitted.",
  };
}

function fit(tickets: readonly Ticket[], candidates: readonly Rule[]): Rule[] {
  let current = forecastOf(fatesOf(tickets, []));
  const fewestMerges = MERGES_KEPT * current.merged;
  let open = candidates.filter(
    ({ stops }) => tickets.filter((runs) => runs.some((run) => stops(run) !== undefined)).length >= FEWEST_AFFECTED,
  );
  const chosen: Rule[] = [];
  for (;;) {
    const [best] = open
      .map((rule) => ({ rule, forecast: forecastOf(fatesOf(tickets, [...chosen, rule])) }))
      .filter(({ forecast }) => forecast.merged >= fewestMerges && priceOf(forecast) < GAIN * priceOf(current))
      .sort((a, b) => priceOf(a.forecast) - priceOf(b.forecast));
    if (!best) return chosen;
    chosen.push(best.rule);
    current = best.forecast;
    open = open.filter(({ setting }) => setting !== best.rule.setting);
  }
}

const priceOf = ({ spentUsd, admitted, merged }: Forecast): number => (spentUsd + OVERHEAD_USD * admitted) / merged;

function fatesOf(tickets: readonly Ticket[], rules: readonly Rule[]): Fate[] {
  return tickets.map((runs) => {
    const fates = runs.flatMap((run) => {
      const stops = rules.flatMap((rule) => rule.stops(run) ?? []);
      if (stops.includes("refused")) return [];
      return { merged: Number(run.merged && stops.length === 0), usd: Math.min(run.costUsd, ...stops.map(Number)) };
    });
    const [merged, usd] = [mean(fates.map((fate) => fate.merged)), mean(fates.map((fate) => fate.usd))];
    return merged === undefined || usd === undefined ? undefined : { merged, usd };
  });
}

function forecastOf(fates: readonly Fate[]): Forecast {
  const admitted = fates.filter((fate) => fate !== undefined);
  const scores = admitted.map(({ merged }) => merged);
  const [merged, spentUsd] = [sum(scores), sum(admitted.map(({ usd }) => usd))];
  const usdPerMerge = merged > 0 ? spentUsd / merged : null;
  return { admitted: admitted.length, merged, mergeRate: rateOf(scores), spentUsd, usdPerMerge };
}
