import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import type { Codebase } from "../../../src/codebase/codebase.js";
import { termsOf } from "../../../src/codebase/index/terms.js";
import { FactCache, type FactKey } from "../../../src/codebase/symbols/fact-cache.js";
import type { Files } from "../../support/folders.js";
import { changesOf, indexesOf, indexScene, numbered, wordAnswers } from "./scene.js";

const NAMES = ["load_user", "saveUser", "größe", "User"];
const TERMS = [...new Set(termsOf(`${NAMES.join(" ")} def import filler absent`))];
const PATHS = ["a.py", "b.py", "a/c.py", "a-b.py", "z/y/x.py", "é.py", "😀.txt", "\uff21.txt", "part1/file1.txt"];

const name = fc.constantFrom(...NAMES);
const path = fc.constantFrom(...PATHS);
const statement = fc.oneof(
  fc.tuple(name, name).map(([defined, called]) => `def ${defined}():\n    ${called}()\n`),
  fc.constantFrom("import a\n", "import b\n", "from z.y import x\n"),
);
const text = fc.array(statement, { maxLength: 3 }).map((statements) => statements.join(""));
const step = fc.oneof(
  { weight: 4, arbitrary: fc.record({ write: fc.dictionary(path, text, { minKeys: 1, maxKeys: 4 }) }) },
  fc.record({ remove: path }),
  fc.record({ rename: path, to: path, keep: fc.boolean() }),
  fc.record({ switchTo: fc.nat() }),
  fc.record({ clean: fc.constantFrom(0, 3600_000) }),
);
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

function editsOf(step: Step, files: Files): Files {
  if ("write" in step) return { ...step.write };
  if ("remove" in step) return step.remove in files ? { [step.remove]: null } : {};
  if (!("rename" in step) || !(step.rename in files)) return {};
  return { ...(!step.keep && { [step.rename]: null }), [step.to]: files[step.rename] ?? null };
}

async function answers(codebase: Codebase) {
  const { files, symbols } = codebase;
  const ofName = (name: string) => Promise.all([symbols.definitionsOf(name, 50), symbols.referencesTo(name, 50)]);
  const ofPath = (path: string) =>
    Promise.all([files.read(path), symbols.outline(path), symbols.importsOf(path), symbols.dependantsOf(path, 50)]);
  return {
    words: wordAnswers(codebase, TERMS),
    names: await Promise.all(NAMES.map(ofName)),
    paths: await Promise.all(PATHS.map(ofPath)),
  };
}

/** What `filesWith` must say, worked out with no index. */
function holdersOf(term: string, files: Files) {
  return Object.entries(files)
    .map(([path, content]) => ({ path, count: termsOf(String(content)).filter((found) => found === term).length }))
    .filter(({ count }) => count > 0)
    .sort((first, second) => Buffer.compare(Buffer.from(first.path), Buffer.from(second.path)));
}

it("answers as a fresh index does, through edits, renames and branch switches", async () => {
  const start = numbered(14, (file) => `filler ${"user ".repeat(file % 3)}`);
  const { repository, first, commit } = await indexScene(start);
  let definitionsSeen = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 14 }), async (steps) => {
    const { open, codebases } = indexesOf(repository);
    let head = { id: first, files: start };
    const commits = [head];
    let before = await open(first);
    for (const step of steps) {
      const edits = editsOf(step, head.files);
      const edited = before.withChanges(changesOf(edits));
      if ("switchTo" in step) head = commits[step.switchTo % commits.length] ?? head;
      else if ("clean" in step) await codebases.clean(step.clean);
      else {
        const files = Object.entries({ ...head.files, ...edits }).filter(([, content]) => content !== null);
        head = { id: await commit(head.id, edits), files: Object.fromEntries(files) };
        commits.push(head);
      }
      const fresh = await answers(await indexesOf(repository).open(head.id));
      before = await open(head.id);
      expect(await answers(before)).toEqual(fresh);
      if (!("switchTo" in step)) expect(await answers(edited)).toEqual(fresh);
      for (const term of TERMS) expect(before.files.filesWith(term)).toEqual(holdersOf(term, head.files));
      definitionsSeen += fresh.names.flatMap(([definitions]) => definitions.items).length;
    }
  });
  await fc.assert(property, { seed: 6, numRuns: 4, endOnFailure: true });
  expect(definitionsSeen).toBeGreaterThan(0);
});

it("reads only the contents that it has never seen", async () => {
  const { first, commit, open } = await indexScene(numbered(40, (file) => `word${file % 30}`));
  expect((await open(first)).read).toBe(30);
  const second = await commit(first, { "new.txt": "novel", "moved.txt": "word3", "part3/file3.txt": null });
  expect((await open(second)).read).toBe(1);
  expect((await open(await commit(first, { "other.txt": "novel" }))).read).toBe(0);
  expect((await open(first)).read).toBe(0);
});

it("merges small segments, and leaves older views good", async () => {
  const { repository, first, commit, open, stored } = await indexScene(numbered(200, (file) => `shared word${file}`));
  const oldest = await open(first);
  let head = first;
  for (let round = 0; round < 14; round++) {
    head = await commit(head, { [`added${round % 5}.txt`]: `shared round${round}` });
    await open(head);
  }
  expect(stored("segment").length).toBeLessThan(6);
  expect(stored("listing")).toHaveLength(1);
  const terms = ["shared", "word7", "round2", "round13"];
  expect(wordAnswers(await open(head), terms)).toEqual(wordAnswers(await indexesOf(repository).open(head), terms));
  expect(oldest.files.frequency("shared")).toBe(200);
});

it("forgets the commits used longest ago, and their symbols, without being asked", async () => {
  const { first, commit, open, stored, folder } = await indexScene({ "only.sql": "start" });
  const keys: FactKey[] = [];
  const commits = [first];
  for (let round = 0; round < 18; round++) {
    commits.push(await commit(first, { "only.sql": `round${round}` }));
    const { files } = await open(commits.at(-1) ?? "", { symbols: "now" });
    keys.push({ blob: files.file("only.sql")?.blob ?? "", language: "sql" });
  }
  const cache = new FactCache(folder);
  onTestFinished(() => cache.close());
  expect(keys.map((key) => Number(cache.has(key))).join("")).toMatch(/^0+1{8,}$/);
  expect(stored("listing").length).toBeLessThan(16);
  expect((await open(commits.at(-2) ?? "")).read).toBe(0);
  expect((await open(commits[1] ?? "")).read).toBe(1);
});
