import type { Evidence } from "../evidence.js";

export interface Judgement {
  /** For each feature, a value for each candidate, mostly between 0 and 1. */
  readonly features: Readonly<Record<string, readonly number[]>>;
  /** What speaks for a candidate, in a few words. */
  reason?(candidate: number): string | undefined;
}

export type Signal = (evidence: Evidence) => Judgement;

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** As shares of the greatest, so that long and short tickets compare. A `floor` keeps weak evidence weak. */
export function relative(values: readonly number[], floor = 1e-9): number[] {
  const greatest = Math.max(floor, ...values);
  return values.map((value) => value / greatest);
}

/** BM25's reward for `count` matches in a text that is `size` times the usual length. */
export const saturated = (count: number, size: number, slope = 0.75): number =>
  (2.2 * count) / (count + 1.2 * (1 - slope + slope * size));

export function greatest<Item>(items: readonly Item[], measure: (item: Item) => number): Item | undefined {
  let best: { item?: Item; value: number } = { value: 0 };
  for (const item of items) {
    const value = measure(item);
    if (value > best.value) best = { item, value };
  }
  return best.item;
}
