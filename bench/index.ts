import type { Figure } from "./figure.js";

const PARTS: Readonly<Record<string, () => Promise<Figure[]>>> = {
  words: async () => (await import("./index-builds.js")).wordFigures(),
  symbols: async () => (await import("./index-builds.js")).symbolFigures(),
  queries: async () => (await import("./index-queries.js")).queryFigures(),
  search: async () => (await import("./index-queries.js")).searchFigures(),
  workspaces: async () => (await import("./index-workspaces.js")).workspaceFigures(),
  runs: async () => (await import("./index-runs.js")).runFigures(),
  growth: async () => (await import("./index-growth.js")).growthFigures(),
};

/** The index and workspaces at scale: the parts named, or all. */
export default async function index(named: readonly string[]): Promise<Figure[]> {
  const all = Object.keys(PARTS);
  if (named.some((name) => !all.includes(name)))
    throw new Error(`Usage: npm run bench -- index [${all.join(" | ")}]...`);
  const figures: Figure[] = [];
  for (const [name, measure] of Object.entries(PARTS)) {
    if (named.length > 0 && !named.includes(name)) continue;
    console.error(`Measuring ${name}`);
    figures.push(...(await measure()));
  }
  return figures;
}
