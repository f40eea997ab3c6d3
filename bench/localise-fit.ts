/** One ticket's candidates. */
export interface Example {
  readonly repo: string;
  /** For each candidate, a value for each feature. */
  readonly values: readonly Float64Array[];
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
const SETTLED = 0.005;

const at = (values: Float64Array, index: number): number => values[index] as number;

function dot(first: Float64Array, second: Float64Array): number {
  let total = 0;
  for (let index = 0; index < first.length; index++) total += at(first, index) * at(second, index);
  return total;
}

/** Where the best-placed fixed file comes, from 0. Infinite if none is a candidate. */
export function placeOf({ values, fixed }: Example, weights: Float64Array): number {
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
  return examples.map((example) => placeOf(example, weights.get(example.repo) ?? start));
}

/** Makes the fixed files as likely as can be under a softmax over each ticket's candidates, by Newton's method. */
export function fit(examples: readonly Example[], bounds: readonly Bounds[], start?: Float64Array): Float64Array {
  let weights = start ?? new Float64Array(bounds.length);
  for (let step = 0; step < MOST_STEPS; step++) {
    const { slope, curvature } = derivatives(examples, weights);
    const move = weights.map(() => 0);
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      for (const [index, { least, most }] of bounds.entries()) {
        const row = curvature[index] as Float64Array;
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

function addScaled(into: Float64Array, factor: number, values: Float64Array): void {
  for (let index = 0; index < into.length; index++) into[index] = at(into, index) + factor * at(values, index);
}

function derivatives(examples: readonly Example[], weights: Float64Array) {
  const slope = weights.map((weight) => PENALTY * weight);
  const curvature = Array.from(weights, (_, row) => weights.map((_, column) => (row === column ? PENALTY : 0)));
  const [mean, off] = [weights.slice(), weights.slice()];
  for (const { values, fixed } of examples.filter((example) => example.fixed.includes(true))) {
    const odds = values.map((features) => Math.exp(dot(features, weights)));
    const all = odds.reduce((total, each) => total + each, 0);
    const right = odds.reduce((total, each, index) => total + (fixed[index] ? each : 0), 0);
    mean.fill(0);
    values.forEach((features, candidate) => {
      addScaled(mean, (odds[candidate] ?? 0) / all, features);
      if (fixed[candidate]) addScaled(slope, -(odds[candidate] ?? 0) / right, features);
    });
    addScaled(slope, 1, mean);
    values.forEach((features, candidate) => {
      const share = (odds[candidate] ?? 0) / all;
      // The unlikely ones hardly bend the surface, and are most of the work.
      if (share < 0.005) return;
      off.set(features);
      addScaled(off, -1, mean);
      for (let row = 0; row < off.length; row++) addScaled(curvature[row] as Float64Array, share * at(off, row), off);
    });
  }
  return { slope, curvature };
}
