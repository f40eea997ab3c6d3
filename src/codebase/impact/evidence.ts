import { decodeText } from "../../domain/text.js";
import type { Codebase } from "../codebase.js";
import type { History } from "../history/history.js";
import { termsOf } from "../index/terms.js";
import { moduleNameOf } from "../symbols/dependants.js";
import { closeness, namesake } from "./test-names.js";

const WEIGHT = { name: 2, imports: 1, words: 1.5, history: 1.5, closeness: 1 };
/** How many tests, the best by the other signs, have their imports read. */
const MOST_PARSED = 80;
const LARGEST_COMMIT = 20;
const MOST_NAMES = 300;
const MOST_TERMS = 100;
/** A definition that the change touches says this much more than the file's others. */
const EDITED = 5;

export interface Subject {
  readonly path: string;
  /** One that holds the file. */
  readonly codebase: Codebase;
  /** The tree before the change, where that is another. */
  readonly before?: Codebase | undefined;
}

/** A score for each test that something ties to the subject. Lying near it only adds to that. */
export async function scoreTests(subject: Subject, tests: ReadonlySet<string>) {
  const { path, codebase } = subject;
  const scores = new Map<string, number>();
  const add = (test: string, score: number) => score > 0 && scores.set(test, (scores.get(test) ?? 0) + score);
  const [named, near] = [namesake(path), closeness(path)];

  for (const test of tests) add(test, WEIGHT.name * named(test));
  const accept = (candidate: string) => tests.has(candidate);
  const users = codebase.files.rank(await termsFor(subject), { limit: MOST_PARSED, accept });
  for (const { path: test, score } of users) add(test, WEIGHT.words * (score / (users[0]?.score ?? 1)) ** 2);
  const partners = await changedWith(codebase.history, path, tests);
  const most = Math.max(1, ...partners.values());
  for (const [test, weight] of partners) add(test, WEIGHT.history * Math.sqrt(weight / most));
  for (const test of scores.keys()) add(test, WEIGHT.closeness * near(test));

  const best = [...scores].sort(([, a], [, b]) => b - a).slice(0, MOST_PARSED);
  const imports = await Promise.all(best.map(([test]) => codebase.symbols.importsOf(test)));
  const importers = best.flatMap(([test], index) => (imports[index]?.includes(path) ? test : []));
  for (const test of importers) add(test, WEIGHT.imports);
  return { scores, importers };
}

/** A commit's vote is shared among its tests. The oldest commit and large ones say nothing of what belongs together. */
async function changedWith(history: History, path: string, tests: ReadonlySet<string>): Promise<Map<string, number>> {
  const oldest = (await history.commits()).at(-1)?.id;
  const votes = new Map<string, number>();
  for (const { id, paths } of await history.touching(path)) {
    if (id === oldest || paths.length > LARGEST_COMMIT) continue;
    const changed = paths.filter((other) => tests.has(other));
    const vote = 1 / changed.length / Math.sqrt(Math.max(1, paths.length - changed.length));
    for (const test of changed) votes.set(test, (votes.get(test) ?? 0) + vote);
  }
  return votes;
}

/** The file's name and the names that it defines. A name's parts count for little. */
async function termsFor({ path, codebase, before }: Subject): Promise<Map<string, number>> {
  const terms = new Map<string, number>();
  const add = (name: string, weight: number) => {
    for (const term of termsOf(name)) {
      const isWhole = term.length >= name.replace(/^_+|_+$/g, "").length;
      terms.set(term, Math.max(terms.get(term) ?? 0, isWhole ? weight : weight / 5));
    }
  };
  add(moduleNameOf(path), 2);
  const outline = await codebase.symbols.outline(path);
  for (const { name, container } of outline.slice(0, MOST_NAMES)) add(name, container ? 0.5 : 1);
  if (before?.files.file(path) && before.files.file(path)?.blob !== codebase.files.file(path)?.blob) {
    const [old, current] = await Promise.all([definitionTexts(before, path), definitionTexts(codebase, path)]);
    for (const name of new Set([...old.keys(), ...current.keys()]))
      if (old.get(name) !== current.get(name)) add(name, EDITED);
  }
  // Each term costs a read of the index, and a longer one is rarer.
  return new Map([...terms].sort(([a, x], [b, y]) => y - x || b.length - a.length).slice(0, MOST_TERMS));
}

async function definitionTexts({ files, symbols }: Codebase, path: string): Promise<Map<string, string>> {
  const lines = decodeText((await files.read(path)) ?? new Uint8Array()).split("\n");
  const texts = new Map<string, string>();
  for (const { name, line, endLine } of await symbols.outline(path)) {
    texts.set(name, (texts.get(name) ?? "") + lines.slice(line - 1, endLine).join("\n"));
  }
  return texts;
}
