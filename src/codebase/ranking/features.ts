import type { Evidence } from "./evidence.js";
import { type Judgement, sum } from "./signals/signal.js";
import { SIGNALS } from "./signals/signals.js";

/** Keeps a feature on which the candidates hardly differ from being blown up. */
const LEAST_SPREAD = 0.08;

/** Each signal's judgement, with its features as the weights take them and under the weights' names. */
export function judgementsOf(evidence: Evidence): Judgement[] {
  return Object.entries(SIGNALS).map(([signal, judge]) => {
    const { features, reason } = judge(evidence);
    const named = Object.entries(features).map(([name, values]) => [
      `${signal}.${name}`,
      signal === "priors" ? values : standardised(values),
    ]);
    return { features: Object.fromEntries(named), reason };
  });
}

/** Evidence counts for more where few candidates have it. */
function standardised(values: readonly number[]): number[] {
  const mean = sum(values) / values.length;
  const spread = Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / values.length);
  return values.map((value) => (value - mean) / (spread + LEAST_SPREAD) / 4);
}
