import { gatherEvidence } from "../src/codebase/ranking/evidence.js";
import { judgeMeaning } from "../src/codebase/ranking/meaning.js";
import { rankedBy, type Verdict, verdictsOn } from "../src/codebase/ranking/rank-files.js";
import { resolveSettings } from "../src/config/settings-files.js";
import { keyOf } from "../src/domain/digest.js";
import type { Figure } from "./figure.js";
import { atEachBase, percentWithin, readRows, withServices } from "./localise-rows.js";

const USAGE = "Usage: npm run bench -- localise-meaning TICKETS.jsonl FOLDER_OF_REPOSITORIES PROVIDER/MODEL [ROWS]";
const SEED = 6;

/** Whether embeddings improve the ranking, on a seeded sample of the rows. */
export default async function localiseMeaning([file, folder, model, size = "150"]: readonly string[]): Promise<
  Figure[]
> {
  if (!file || !folder || !model || !/^[1-9]\d*$/.test(size)) throw new Error(USAGE);
  const shuffled = readRows(file).sort((first, second) => keyOf(SEED, first.id).localeCompare(keyOf(SEED, second.id)));
  const results = await withServices((services) => {
    const embedder = services.embedderFor(resolveSettings({ operator: { models: { embeddings: model } } }));
    if (!embedder) throw new Error(USAGE);
    return atEachBase(services, folder, shuffled.slice(0, Number(size)), async ({ text, files }, codebase) => {
      const evidence = await gatherEvidence(codebase, text);
      const verdicts = verdictsOn(evidence);
      const before = process.cpuUsage();
      const meaning = await judgeMeaning(evidence, verdicts, embedder, new AbortController().signal);
      const { user, system } = process.cpuUsage(before);
      const placeBy = (all: readonly Verdict[]) =>
        rankedBy(all, evidence, 10).findIndex(({ path }) => files.includes(path));
      return { plain: placeBy(verdicts), reordered: placeBy([...verdicts, meaning]), ms: (user + system) / 1000 };
    });
  });
  const [plain, reordered] = [results.map((each) => each.plain), results.map((each) => each.reordered)];
  const count = (test: (result: (typeof results)[number]) => boolean) => results.filter(test).length;
  return [
    ...[1, 3, 5].map((top) => ({
      name: `Top ${top} with embeddings, of ${results.length} rows`,
      value: percentWithin(reordered, top),
      unit: "%",
      peer: `without them ${percentWithin(plain, top).toFixed(1)}`,
    })),
    {
      name: "Rows whose fixed file rose",
      value: count((each) => each.reordered < each.plain),
      unit: "rows",
      peer: `it fell in ${count((each) => each.reordered > each.plain)}`,
    },
    { name: "CPU time for a search", value: results.reduce((all, { ms }) => all + ms, 0) / results.length, unit: "ms" },
  ];
}
