import { sum } from "./averages.js";

/** Past this many additions the sizes are rounded more coarsely, which costs a little power and no validity. */
const MOST_WORK = 5e7;

/**
 * Fisher's randomisation test, exact and one-sided: the chance of a sum this high if each difference were as likely
 * to have the other sign. Sizes are counted in whole `step`s. For passes and fails it is McNemar's exact test.
 */
export function chanceOfRise(differences: readonly number[], step: number): number {
  const steps = differences.map((each) => Math.sign(each) * Math.round(Math.abs(each) / step)).filter(Boolean);
  const coarseness = Math.max(1, (steps.length * sum(steps.map(Math.abs))) / MOST_WORK);
  const sizeOf = (each: number): number => Math.ceil(Math.abs(each) / coarseness);
  // The sum is this high when the sizes with a minus sign add up to this little.
  const fallen = sum(steps.filter((each) => each < 0).map(sizeOf));
  const chances = new Float64Array(fallen + 1).fill(1, 0, 1);
  for (const size of steps.map(sizeOf)) {
    for (let total = fallen; total >= 0; total--) {
      chances[total] = ((chances[total] ?? 0) + (total >= size ? (chances[total - size] ?? 0) : 0)) / 2;
    }
  }
  return Math.min(1, sum([...chances]));
}

/** Holm's adjustment, so that several tests together raise a false alarm no more often than one would. */
export function holm(pValues: readonly number[]): number[] {
  const rising = pValues.toSorted((a, b) => a - b);
  return pValues.map((p) =>
    Math.min(1, Math.max(...rising.map((each, rank) => (each <= p ? each * (rising.length - rank) : 0)))),
  );
}
