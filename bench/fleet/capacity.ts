import type { Figure } from "../figure.js";
import { DAY } from "./load.js";
import type { Reading } from "./meters.js";

/** The busiest hour, over the day's mean. */
const PEAK = 4;

interface Costs {
  readonly cost: Reading;
  readonly count: number;
}

/** The rows of docs/capacity.md that follow from the measured costs. */
export function capacityFigures(fixes: Costs, reviews: Costs): Figure[] {
  const daily = (meter: keyof Reading): number =>
    (DAY.fixes * fixes.cost[meter]) / fixes.count + (DAY.reviews * reviews.cost[meter]) / reviews.count;
  const atPeak = (meter: keyof Reading): number => (PEAK * daily(meter)) / DAY.seconds;
  const rows: [name: string, value: number, unit: string][] = [
    ["workers' own work, at the peak", atPeak("workers"), "cores"],
    ["servers, at the peak", atPeak("server"), "cores"],
    ["PostgreSQL, at the peak", atPeak("PostgreSQL"), "cores"],
    ["transactions, at the peak", atPeak("transactions"), "a second"],
    ["database growth", (365 * daily("bytes")) / 1e9, "GB a year"],
    ["Temporal actions", (30 * daily("actions")) / 1e6, "million a month"],
    ["forge API requests, at the peak", 3600 * atPeak("forgeRequests"), "an hour"],
  ];
  return rows.map(([name, value, unit]) => ({ name: `The day's load: ${name}`, value, unit }));
}
