import { writeFileSync } from "node:fs";
import { gatherEvidence } from "../src/codebase/ranking/evidence.js";
import { judgementsOf } from "../src/codebase/ranking/features.js";
import { rankedBy, verdictsOn } from "../src/codebase/ranking/rank-files.js";
import { SIGNALS } from "../src/codebase/ranking/signals/signals.js";
import type { Figure } from "./figure.js";
import { type Bounds, type Example, fit, heldOutPlaces } from "./localise-fit.js";
import { atEachBase, percentWithin, type Row, readRows, withServices } from "./localise-rows.js";

const USAGE = "Usage: npm run bench -- localise TICKETS.jsonl FOLDER_OF_REPOSITORIES [--fit]";
const WEIGHTS_FILE = new URL("../src/codebase/ranking/weights.ts", import.meta.url);
const TARGETS = new Map([
  ["lite 1", 67],
  ["lite 5", 91],
]);

interface Measured extends Example {
  readonly set: string;
  readonly features: readonly string[];
  /** The fixed file's place under the committed weights, and under BM25 alone. */
  readonly shipped: number;
  readonly bm25: number;
}

/** How often the file that a real fix changed is ranked first, or among the first few. `--fit` rewrites the weights. */
export default async function localise([file, repositories, flag]: readonly string[]): Promise<Figure[]> {
  if (!file || !repositories || (flag && flag !== "--fit")) throw new Error(USAGE);
  const measured = await measure(readRows(file), repositories);
  const features = measured[0]?.features ?? [];
  if (flag) writeWeights(features, fit(measured, features.map(boundsOf)));

  const sets = [...new Set(measured.map(({ set }) => set))];
  const within = (places: readonly number[], set: string, top: number) =>
    percentWithin(
      places.filter((_, index) => measured[index]?.set === set),
      top,
    );
  const heldOut = heldOutPlaces(measured, features.map(boundsOf));
  const [shipped, bm25] = [measured.map((each) => each.shipped), measured.map((each) => each.bm25)];
  const scores = sets.flatMap((set) =>
    [1, 3, 5, 10].map((top): Figure => {
      const atLeast = TARGETS.get(`${set} ${top}`);
      const [alone, fitted] = [bm25, shipped].map((places) => within(places, set, top).toFixed(1));
      return {
        name: `${set}, top ${top}, its repository left out of the fit`,
        value: within(heldOut, set, top),
        unit: "%",
        target: atLeast === undefined ? undefined : { atLeast },
        peer: `BM25 alone ${alone}; the committed weights ${fitted}`,
      };
    }),
  );
  const ablations = Object.keys(SIGNALS).flatMap((signal) => {
    const bounds = features.map((name) => (name.startsWith(`${signal}.`) ? { least: 0, most: 0 } : boundsOf(name)));
    const places = heldOutPlaces(measured, bounds);
    return sets.map((set) => ({
      name: `${set}, top 1, without ${signal}`,
      value: within(places, set, 1),
      unit: "%",
      peer: `top 5 ${within(places, set, 5).toFixed(1)}`,
    }));
  });
  const read = sets.map((set) => ({
    name: `${set}, among the files read`,
    value: within(heldOut, set, 999),
    unit: "%",
  }));
  return [...scores, ...read, ...ablations];
}

/** Evidence may only speak for a file. With few tickets, that keeps a weight from learning one project's quirk. */
const boundsOf = (feature: string): Bounds => ({
  least: feature.startsWith("priors.") ? -Infinity : 0,
  most: Infinity,
});

function measure(rows: readonly Row[], repositories: string): Promise<Measured[]> {
  return withServices((services) =>
    atEachBase(services, repositories, rows, async ({ repo, set, text, files }, codebase) => {
      const evidence = await gatherEvidence(codebase, text);
      const columns = judgementsOf(evidence).flatMap(({ features }) => Object.entries(features));
      const placeIn = (ranked: readonly { path: string }[]) => ranked.findIndex(({ path }) => files.includes(path));
      return {
        repo,
        set,
        features: columns.map(([name]) => name),
        values: evidence.candidates.map((_, index) => Float64Array.from(columns, ([, values]) => values[index] ?? 0)),
        fixed: evidence.candidates.map(({ path }) => files.includes(path)),
        shipped: placeIn(rankedBy(verdictsOn(evidence), evidence, 10)),
        bm25: placeIn(evidence.leads.byWords),
      };
    }),
  );
}

function writeWeights(features: readonly string[], weights: Float64Array): void {
  const lines = [
    "/** Written by `npm run bench -- localise TICKETS REPOSITORIES --fit`. */",
    "export const WEIGHTS: Readonly<Record<string, number>> = {",
    ...features.map((name, index) => `  "${name}": ${Number(weights[index]?.toFixed(2))},`),
    "};\n",
  ];
  writeFileSync(WEIGHTS_FILE, lines.join("\n"));
}
