import type { Estimate } from "../../domain/estimate.js";
import { mean, sum } from "./averages.js";

/** The normal distribution's 97.5th percentile. Every interval is at 95%. */
const Z = 1.959963984540054;

/**
 * The mean of one score from 0 to 1 for each task, with Wilson's interval. Attempts at one task are not independent,
 * so they never add to the sample. No such score varies more than a pass or a fail does, so the interval errs wide.
 */
export function rateOf(scores: readonly number[]): Estimate | null {
  const value = mean(scores);
  if (value === undefined) return null;
  const sample = scores.length;
  const pull = Z ** 2 / sample;
  const centre = (value + pull / 2) / (1 + pull);
  const margin = (Z * Math.sqrt((value * (1 - value) + pull / 4) / sample)) / (1 + pull);
  return { value, low: value === 0 ? 0 : centre - margin, high: value === 1 ? 1 : centre + margin, sample };
}

export const shareOf = <Item>(items: readonly Item[], counts: (item: Item) => boolean): Estimate | null =>
  rateOf(items.map((item) => Number(counts(item))));

/**
 * The mean of paired differences from -1 to 1, with Bonett and Price's interval. It adds one pair that went each way,
 * so a few pairs that agree do not look certain.
 */
export function differenceOf(differences: readonly number[]): Estimate | null {
  const value = mean(differences);
  if (value === undefined) return null;
  const padded = [...differences, 1, -1];
  const centre = sum(padded) / padded.length;
  const margin = (Z * Math.sqrt(sum(padded.map((each) => (each - centre) ** 2)))) / padded.length;
  return { value, low: Math.max(-1, centre - margin), high: Math.min(1, centre + margin), sample: differences.length };
}
