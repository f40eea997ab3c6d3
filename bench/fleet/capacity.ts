import type { Figure } from "../figure.js";
import { DAY } from "./load.js";
import type { Reading } from "./meters.js";

/** The busiest hour, over the day's mean. */
const PEAK = 4;
/** Each pull request stays open for a day, and `follow.lookSeconds` is 3600. */
const LOOKS_PER_FIX = 24;

export interface Costs {
  readonly cost: Reading;
  readonly count: number;
}

/** The rows of docs/capacity.md that follow from the measured costs. */
export function capacityFigures(fixes: Costs, reviews: Costs, looks: Costs): Figure[] {
  const each = ({ cost, count }: Costs, meter: keyof Reading): number => cost[meter] / count;
  const daily = (meter: keyof Reading, rush = 1): number =>
    rush * (DAY.fixes * each(fixes, meter) + DAY.reviews * each(reviews, meter)) +
    DAY.fixes * LOOKS_PER_FIX * each(looks, meter);
  const atPeak = (meter: keyof Reading): number => daily(meter, PEAK) / DAY.seconds;
  const rows: [name: string, value: number, unit: string][] = [
    ["workers' own work, at the peak", atPeak("workers"), "cores"],
    ["servers, at the peak", atPeak("server"), "cores"],
    ["PostgreSQL, at the peak", atPeak("PostgreSQL"), "cores"],
    ["Temporal's development server, at the peak", atPeak("Temporal"), "cores"],
    ["transactions, at the peak", atPeak("transactions"), "a second"],
    ["audit notes, at the peak", atPeak("auditNotes"), "a second"],
    ["database growth", (365 * daily("bytes")) / 1e9, "GB a year"],
    ["Temporal actions", (30 * daily("actions")) / 1e6, "million a month"],
    ["forge API requests without polls, at the peak", 3600 * atPeak("forgeRequests"), "an hour"],
  ];
  return rows.map(([name, value, unit]) => ({ name: `The day's load: ${name}`, value, unit }));
}
