import type { Repository, Tree } from "../ports/git.js";
import { defaultRole } from "../toolchains/file-roles.js";
import { isWithin } from "../toolchains/folders.js";
import type { Project } from "../toolchains/project.js";
import type { Codebase } from "./codebase.js";
import { type Subject, scoreTests } from "./impact/evidence.js";
import { homeFolder } from "./impact/test-names.js";
import { collect, filesHolding } from "./symbols/candidates.js";
import { moduleNameOf } from "./symbols/dependants.js";
import { languageOf } from "./symbols/languages/languages.js";
import { folderOf, nameOf } from "./symbols/layout.js";

export interface ImpactQuery {
  /** With the change made, or about to be. */
  readonly codebase: Codebase;
  /** Without it. Tells which definitions changed, and what a deleted file held. */
  readonly before?: Codebase;
  readonly project: Pick<Project, "affectedBy" | "moduleOf" | "roleOf">;
  readonly changedPaths: readonly string[];
}

/** A central file reaches nearly every test, so the likeliest fifth is chosen, within these bounds. */
const CHOICE = { share: 0.2, least: 6, most: 80 };
/** However many files change, each brings its best few. */
const FOR_EACH_FILE = 2;
/** Past this many, only a test that imports a changed file is worth its time. */
const MOST_GUESSES = 20;
const MOST_SUBJECTS = 100;
const MOST_FOLLOWED = 12;
const MOST_USERS = 500;

/** The test files that a change is most likely to break, likeliest first. */
export async function impactedTests({ codebase, before, project, changedPaths }: ImpactQuery): Promise<string[]> {
  const changed = changedPaths.filter((path) => project.roleOf(path) !== "docs");
  const modules = new Set(project.affectedBy(changed));
  const tests = new Set<string>();
  for (const path of changed.length > 0 ? codebase.files.paths() : []) {
    const module = project.moduleOf(path);
    if (module && modules.has(module) && (module.roleOf(path) ?? defaultRole(path)) === "test") tests.add(path);
  }
  const holdsTests = async (path: string) =>
    tests.has(path) || (path.endsWith(".rs") && (await codebase.files.read(path))?.includes("#[test]") === true);
  const selected = new Set<string>();
  for (const path of changed) if (await holdsTests(path)) selected.add(path);

  const subjects = changed
    .slice(0, MOST_SUBJECTS)
    .map(
      (path): Subject =>
        codebase.files.file(path) || !before ? { path, codebase, before } : { path, codebase: before },
    );
  const isCode = ({ path }: Subject) => project.roleOf(path) === "source" && nameOf(path) !== "conftest.py";
  for (const subject of subjects.filter((other) => !isCode(other) || !languageOf(other.path))) {
    for (const test of await usersOf(subject, tests)) selected.add(test);
  }

  const sources = subjects.filter(isCode);
  const room = Math.min(CHOICE.most, Math.max(CHOICE.least, Math.floor(tests.size * CHOICE.share)));
  for (const test of await likeliest(sources, tests, room)) selected.add(test);
  // In Rust any source file may hold tests.
  const mayFindMore = [...tests].some((test) => !selected.has(test)) || changed.some((path) => path.endsWith(".rs"));
  if (selected.size < CHOICE.least && mayFindMore) {
    for await (const path of dependantsByDistance(sources)) {
      if ((await holdsTests(path)) && selected.add(path).size >= CHOICE.least) break;
    }
  }
  if (selected.size > 0) return [...selected];
  const folders = new Set(
    subjects.filter(({ path }) => project.roleOf(path) !== "test").map(({ path }) => homeFolder(path)),
  );
  return [...tests].filter((test) => folders.has(homeFolder(test))).slice(0, room);
}

/** Selects for any tree that grew from `baseCommit`. The index is opened only then. */
export function testSelector(repository: Repository, baseCommit: string, open: () => Promise<Codebase>) {
  return async (query: Pick<ImpactQuery, "project" | "changedPaths"> & { readonly tree: Tree }) => {
    const [before, changes] = await Promise.all([open(), repository.changesBetween(baseCommit, query.tree.id)]);
    return impactedTests({ ...query, before, codebase: before.withChanges(changes) });
  };
}

async function likeliest(sources: readonly Subject[], tests: ReadonlySet<string>, room: number): Promise<string[]> {
  const bestFirst = (scores: Map<string, number>) =>
    [...scores].sort(([first, a], [second, b]) => b - a || (first < second ? -1 : 1)).map(([test]) => test);
  const totals = new Map<string, number>();
  const importing = new Set<string>();
  const owed = new Set<string>();
  for (const source of tests.size > 0 ? sources : []) {
    const { scores, importers } = await scoreTests(source, tests);
    for (const test of importers) importing.add(test);
    for (const test of bestFirst(scores).slice(0, FOR_EACH_FILE)) owed.add(test);
    for (const [test, score] of scores) totals.set(test, (totals.get(test) ?? 0) + score ** 2);
  }
  const ranked = bestFirst(totals);
  for (const test of ranked) if (owed.size < room && (owed.size < MOST_GUESSES || importing.has(test))) owed.add(test);
  return ranked.filter((test) => owed.has(test));
}

/** Every test that lies below a `conftest.py`, imports a helper, or names a data file. */
async function usersOf({ path, codebase }: Subject, tests: ReadonlySet<string>): Promise<readonly string[]> {
  const name = nameOf(path);
  if (name === "conftest.py") return [...tests].filter((test) => isWithin(folderOf(path), test));
  const isCode = languageOf(path) !== undefined;
  const holders = filesHolding(codebase.files, isCode ? moduleNameOf(path) : name).map((holder) => holder.path);
  const beside = path.endsWith(".go") ? [...tests].filter((test) => folderOf(test) === folderOf(path)) : [];
  const candidates = [...new Set([...holders, ...beside])].filter((test) => tests.has(test) && test !== path);
  const users = await collect(candidates, { items: MOST_USERS, files: MOST_USERS }, async (test) => {
    const isNamed = (await codebase.files.read(test))?.includes(name);
    return isNamed || (isCode && (await codebase.symbols.importsOf(test)).includes(path)) ? [test] : [];
  });
  return users.items;
}

/** The files that import a subject, then those that import these, and so on. */
async function* dependantsByDistance(sources: readonly Subject[]): AsyncGenerator<string> {
  const queue = [...sources];
  const seen = new Set(sources.map(({ path }) => path));
  for (const [followed, { path, codebase }] of queue.entries()) {
    if (followed === MOST_FOLLOWED) return;
    for (const dependant of (await codebase.symbols.dependantsOf(path, MOST_GUESSES)).items) {
      if (seen.has(dependant)) continue;
      seen.add(dependant);
      queue.push({ path: dependant, codebase });
      yield dependant;
    }
  }
}
