import type { FileChange } from "../domain/change.js";
import type { Diff, FixTask } from "../domain/evaluation.js";
import type { TestCase, TestRun } from "../domain/test-run.js";
import { head } from "../domain/text.js";
import type { Repository } from "../ports/git.js";
import { type ChangedFile, crossings, isTestSide, readChange } from "../proof/change.js";
import type { Project } from "../toolchains/project.js";
import type { FileRole } from "../toolchains/toolchain.js";

const LONGEST_DIFF = 2_000_000;

/** A task's repository, whole and not sealed. No agent ever works in it. */
export interface Ground {
  readonly repository: Repository;
  /** Loaded from `base`. */
  readonly project: Project;
  readonly base: string;
  readonly signal: AbortSignal;
}

/** The person's change, with its tests. */
export interface Answer {
  readonly tree: string;
  readonly files: readonly ChangedFile[];
  /** Where a task gives two patches, they say which files are tests and which are code, whatever those look like. */
  readonly roles?: ReadonlyMap<string, FileRole>;
}

export async function readAnswer({ repository, project, base }: Ground, fix: FixTask["fix"]): Promise<Answer> {
  const patched = (...patches: string[]) => repository.applyPatches(base, patches);
  const tree = "commit" in fix ? (await repository.pin(fix.commit)).commit : await patched(fix.testPatch, fix.patch);
  const files = await readChange(repository, project, base, tree);
  if ("commit" in fix || fix.testPatch.trim() === "") return { tree, files };

  const tested = await patched(fix.testPatch);
  const roles = new Map<string, FileRole>();
  for (const { path } of await repository.changesBetween(base, tested)) roles.set(path, "test");
  for (const { path } of await repository.changesBetween(tested, tree)) {
    const role = project.roleOf(path);
    // A file that both patches change is a test only if it looks like one, or its fix would come with the tests.
    if (!(roles.has(path) && isTestSide(role))) roles.set(path, role === "manifest" ? role : "source");
  }
  return { tree, files, roles };
}

export async function diffTo({ repository, project, base }: Ground, tree: string): Promise<Diff> {
  const files = await repository.diffEntries(base, tree);
  const testPaths = files.map(({ path }) => path).filter((path) => isTestSide(project.roleOf(path)));
  return { files, testPaths, text: head(await repository.diffText(base, tree), LONGEST_DIFF) };
}

/** The code of `work` under the person's tests. Whatever `work` did to tests or their runner is undone first. */
function withHiddenTests(work: readonly ChangedFile[], { files, roles }: Answer): FileChange[] {
  const crossed = (file: ChangedFile) => crossings({ ...file, role: roles?.get(file.path) ?? file.role });
  const changes = new Map(work.map((file) => [file.path, crossed(file).withOldTests]));
  for (const file of files) {
    changes.set(file.path, crossed({ ...file, onBase: changes.get(file.path) ?? file.onBase }).withNewTests);
  }
  return [...changes.values()];
}

/** Runs the hidden tests on base plus `work`, in a fresh sandbox. */
export async function runHiddenTests(
  { repository, project, base, signal }: Ground,
  answer: Answer,
  testFiles: readonly string[],
  work: readonly ChangedFile[],
): Promise<TestRun[]> {
  const tree = await repository.writeTree(base, withHiddenTests(work, answer));
  const tests = testFiles.filter((path) => project.roleOf(path) === "test");
  const modules =
    tests.length > 0
      ? new Set(tests.flatMap((path) => project.moduleOf(path) ?? []))
      : project.affectedBy(answer.files.map(({ path }) => path));
  const workbench = await project.openWorkbench(await repository.changesBetween(base, tree));
  try {
    const runs: TestRun[] = [];
    for (const module of modules) {
      const files = tests.filter((path) => project.moduleOf(path) === module);
      if (module.tests) runs.push(await workbench.runTests(module, files.length > 0 ? { files } : {}, { signal }));
      signal.throwIfAborted();
    }
    return runs;
  } finally {
    await workbench.dispose();
  }
}

/** Those that passed wherever they ran. */
export function passedIn(runs: readonly TestRun[], nameOf = (test: TestCase) => test.id): Set<string> {
  const tests = runs.flatMap((run) => run.tests);
  const passed = new Set(tests.filter(({ status }) => status === "passed").map(nameOf));
  for (const test of tests) if (test.status === "failed") passed.delete(nameOf(test));
  return passed;
}
