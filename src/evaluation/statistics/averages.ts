export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** Undefined for no values, which is not the same as zero. */
export const mean = (values: readonly number[]): number | undefined =>
  values.length === 0 ? undefined : sum(values) / values.length;

/** Interpolates between the two nearest ranks, as R and NumPy do by default. */
export function quantile(values: readonly number[], share: number): number | undefined {
  const sorted = Float64Array.from(values).sort();
  const position = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return below === undefined || above === undefined ? undefined : below + (above - below) * (position % 1);
}

export const median = (values: readonly number[]): number | undefined => quantile(values, 0.5);
