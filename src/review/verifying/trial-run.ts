import type { FileChange } from "../../domain/change.js";
import { isErrorOfKind } from "../../domain/errors.js";
import { lastEntry } from "../../domain/journal.js";
import type { TrialTree } from "../../domain/review-events.js";
import type { TestCase, TestRun } from "../../domain/test-run.js";
import { summariseTestRun } from "../../proof/diagnostics.js";
import { isFailedSetup } from "../../proof/module-proof.js";
import type { ReviewContext } from "../context.js";

const TIMEOUT_SECONDS = 300;

export interface TestFile {
  readonly path: string;
  readonly content: string;
}

interface Trial {
  readonly test: TestFile;
  readonly tree: TrialTree;
  /** On top of head. */
  readonly fix?: FileChange;
  /** Test files to run with it. */
  readonly others?: readonly string[];
  readonly signal: AbortSignal;
}

/** Not where the proof has failed to install the module: trying again takes minutes, and no test can mend it. */
export async function canTest(context: ReviewContext, path: string): Promise<boolean> {
  if (!context.request.execute) return false;
  const module = (await context.project()).moduleOf(path);
  const { blockers = [] } = lastEntry(context.held.entries, "proof_recorded")?.proof ?? {};
  return !module || !blockers.some((blocker) => isFailedSetup(blocker, module));
}

/** A fresh sandbox of one tree plus the test. */
interface FreshTree {
  /** Lays the files out ahead of their use. */
  prepare(): Promise<unknown>;
  use<Result>(work: (run: () => Promise<TestRun>) => Promise<Result>): Promise<Result>;
}

export function freshTree(context: ReviewContext, { test, tree, fix, others = [], signal }: Trial): FreshTree {
  const { held } = context;
  const bench = context.workbenchOf(async () => {
    const file: FileChange = { path: test.path, mode: "100644", content: Buffer.from(test.content) };
    const layers = [...(tree === "base" ? [] : await context.headChanges()), file, ...(fix ? [fix] : [])];
    return [...new Map(layers.map((change) => [change.path, change])).values()];
  });

  async function run(): Promise<TestRun> {
    const module = (await context.project()).moduleOf(test.path);
    if (!module || !context.request.execute) throw new Error(`${test.path} cannot be run in this review.`);
    const tests = others.length === 0 ? module.tests?.casesIn?.(test.path, test.content) : undefined;
    const selection = tests?.length ? { tests } : { files: [test.path, ...others] };
    const options = { signal, timeoutSeconds: TIMEOUT_SECONDS, onStart: context.meanwhile.start };
    const result = await (await bench.open()).runTests(module, selection, options);
    signal.throwIfAborted();
    const { command, exitCode, durationMs } = result;
    const summary = summariseTestRun(result);
    await held.append([{ type: "trial_ran", tree, run: { command, exitCode, summary }, durationMs }]);
    return result;
  }

  return {
    prepare: bench.open,
    use(work) {
      held.announce(`Running ${test.path} on ${tree.replaceAll("_", " ")}`);
      return work(run).finally(bench.release);
    },
  };
}

export const runTrial = (context: ReviewContext, trial: Trial): Promise<TestRun> =>
  freshTree(context, trial).use((run) => run());

/** The cases of `test` alone, since a runner may run more than it was asked to. */
export function casesOf(run: TestRun, { path, content }: TestFile): TestCase[] {
  const isOwn = ({ file, id, name }: TestCase) =>
    file ? file === path : id.includes(path) || content.includes(name.split(/[/[(]/)[0] || name);
  return run.tests.filter((test) => isOwn(test) && test.status !== "skipped");
}

export const allPass = (cases: readonly TestCase[], ids: readonly string[]): boolean =>
  ids.every((id) => cases.some((test) => test.id === id && test.status === "passed"));

/** Runs an earlier finding's test again. Undefined if it does not get as far as passing or failing. */
export async function runOnHead(
  context: ReviewContext,
  test: TestFile & { readonly failing: readonly string[] },
  signal: AbortSignal,
): Promise<"passed" | "failed" | undefined> {
  if (!(await context.project()).moduleOf(test.path)) return undefined;
  try {
    const cases = casesOf(await runTrial(context, { test, tree: "head", signal }), test);
    if (allPass(cases, test.failing)) return "passed";
    return cases.some(({ status }) => status === "failed") ? "failed" : undefined;
  } catch (error) {
    if (isErrorOfKind(error, "environment", "workspace")) return undefined;
    throw error;
  }
}
