/** One ticket's candidates. */
export interface Example {
  readonly repo: string;
  /** For each candidate, a value for each feature. */
  readonly values: readonly (readonly number[])[];
  readonly fixed: readonly boolean[];
}

export interface Bounds {
  readonly least: number;
  readonly most: number;
}

/** The pull of every weight towards zero. */
const PENALTY = 1;
const MOST_STEPS = 50;
const SWEEPS = 60;
const SETTLED = 0.002;

const at = (values: ArrayLike<number>, index: number): number => values[index] ?? 0;

function dot(first: ArrayLike<number>, second: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < first.length; index++) total += at(first, index) * at(second, index);
  return total;
}

/** Where the best-placed fixed file comes, from 0. Infinite if none is a candidate. */
export function placeOf({ values, fixed }: Example, weights: readonly number[]): number {
  const scores = values.map((features) => dot(features, weights));
  const best = Math.max(...scores.filter((_, index) => fixed[index]));
  return fixed.includes(true) ? scores.filter((score, index) => !fixed[index] && score >= best).length : Infinity;
}

/** Each example's place under weights that were fitted without any example of its repository. */
export function heldOutPlaces(examples: readonly Example[], bounds: readonly Bounds[]): number[] {
  // The fit has one optimum, so where it starts changes only how long it takes.
  const start = fit(examples, bounds);
  const without = (repo: string) => examples.filter((example) => example.repo !== repo);
  const repos = new Set(examples.map(({ repo }) => repo));
  const weights = new Map([...repos].map((repo) => [repo, fit(without(repo), bounds, start)]));
  return examples.map((example) => placeOf(example, weights.get(example.repo) ?? []));
}

/** Makes the fixed files as likely as can be under a softmax over each ticket's candidates, by Newton's method. */
export function fit(examples: readonly Example[], bounds: readonly Bounds[], start = bounds.map(() => 0)): number[] {
  let weights = start;
  for (let step = 0; step < MOST_STEPS; step++) {
    const { slope, curvature } = derivatives(examples, weights);
    const move = weights.map(() => 0);
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      for (const [index, { least, most }] of bounds.entries()) {
        const row = curvature[index] ?? [];
        const wanted = at(weights, index) + at(move, index) - (at(slope, index) + dot(row, move)) / at(row, index);
        move[index] = Math.min(most, Math.max(least, wanted)) - at(weights, index);
      }
    }
    const longest = Math.max(...move.map(Math.abs));
    weights = weights.map((weight, index) => weight + at(move, index) / Math.max(1, 2 * longest));
    if (longest < SETTLED) break;
  }
  return weights;
}

function derivatives(examples: readonly Example[], weights: readonly number[]) {
  const size = weights.length;
  const slope = Float64Array.from(weights, (weight) => PENALTY * weight);
  const curvature = weights.map((_, row) => Float64Array.from(weights, (_, column) => (row === column ? PENALTY : 0)));
  for (const { values, fixed } of examples.filter((example) => example.fixed.includes(true))) {
    const odds = values.map((features) => Math.exp(dot(features, weights)));
    const all = odds.reduce((total, each) => total + each, 0);
    const right = odds.reduce((total, each, index) => total + (fixed[index] ? each : 0), 0);
    const mean = new Float64Array(size);
    for (const [candidate, features] of values.entries()) {
      const [share, due] = [at(odds, candidate) / all, fixed[candidate] ? at(odds, candidate) / right : 0];
      for (let index = 0; index < size; index++) {
        mean[index] = at(mean, index) + share * at(features, index);
        slope[index] = at(slope, index) + (share - due) * at(features, index);
      }
    }
    for (const [candidate, features] of values.entries()) {
      const share = at(odds, candidate) / all;
      // The unlikely ones hardly bend the surface, and are most of the work.
      if (share < 0.002) continue;
      const off = mean.map((usual, index) => at(features, index) - usual);
      for (const [index, row] of curvature.entries()) {
        const factor = share * at(off, index);
        for (let column = 0; column < size; column++) row[column] = at(row, column) + factor * at(off, column);
      }
    }
  }
  return { slope, curvature };
}
