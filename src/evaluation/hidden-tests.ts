import type { FileChange } from "../domain/change.js";
import type { Diff, FixTask, HiddenTests } from "../domain/evaluation.js";
import type { TestCase, TestRun } from "../domain/test-run.js";
import { head } from "../domain/text.js";
import type { Repository } from "../ports/git.js";
import { type ChangedFile, crossings, isTestSide, readChange } from "../proof/change.js";
import { summariseTestRun } from "../proof/diagnostics.js";
import type { Project } from "../toolchains/project.js";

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
  /** Those that SWE-bench says are tests, whatever they look like. */
  readonly testPaths: ReadonlySet<string>;
}

export async function readAnswer({ repository, project, base }: Ground, fix: FixTask["fix"]): Promise<Answer> {
  const patched = (...patches: string[]) => repository.applyPatches(base, patches);
  const tree = "commit" in fix ? (await repository.pin(fix.commit)).commit : await patched(fix.testPatch, fix.patch);
  const named = "commit" in fix ? [] : await repository.changesBetween(base, await patched(fix.testPatch));
  const files = await readChange(repository, project, base, tree);
  return { tree, files, testPaths: new Set(named.map(({ path }) => path)) };
}

export async function diffTo({ repository, project, base }: Ground, tree: string): Promise<Diff> {
  const files = await repository.diffEntries(base, tree);
  const testPaths = files.map(({ path }) => path).filter((path) => isTestSide(project.roleOf(path)));
  return { files, testPaths, text: head(await repository.diffText(base, tree), LONGEST_DIFF) };
}

/** The code of `work` under the person's tests. Whatever `work` did to tests or their runner is undone first. */
function withHiddenTests(work: readonly ChangedFile[], { files, testPaths }: Answer): FileChange[] {
  const changes = new Map(work.map((file) => [file.path, file.withOldTests]));
  for (const file of files) {
    const onBase = changes.get(file.path) ?? file.onBase;
    changes.set(file.path, testPaths.has(file.path) ? file.onHead : crossings({ ...file, onBase }).withNewTests);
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

export const notRun = ({ failToPass }: FixTask, detail: string): HiddenTests => ({
  outcome: "not_run",
  stillFailing: failToPass,
  broken: [],
  detail,
});

/** A test that is missing or skipped has not passed. One that only broke is tried again, in case it is flaky. */
export async function grade(
  ground: Ground,
  task: FixTask,
  answer: Answer,
  work: readonly ChangedFile[],
): Promise<HiddenTests> {
  const tryOnce = async (): Promise<HiddenTests> => {
    const runs = await runHiddenTests(ground, answer, task.testFiles, work);
    // Some of SWE-bench's sets name a test without its file.
    const [ids, names] = [passedIn(runs), passedIn(runs, (test) => test.name)];
    const unmet = (wanted: readonly string[]) => wanted.filter((id) => !ids.has(id) && !names.has(id));
    const [stillFailing, broken] = [unmet(task.failToPass), unmet(task.passToPass)];
    if (stillFailing.length + broken.length === 0) return { outcome: "passed", stillFailing, broken };
    return { outcome: "failed", stillFailing, broken, detail: head(runs.map(summariseTestRun).join("\n"), 2000) };
  };
  const first = await tryOnce();
  return first.outcome === "failed" && first.stillFailing.length === 0 ? tryOnce() : first;
}
