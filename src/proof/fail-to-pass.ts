import type { ProofFinding } from "../domain/proof.js";
import type { TestCase, TestRun } from "../domain/test-run.js";
import { decodeText } from "../domain/text.js";
import type { Module } from "../toolchains/toolchain.js";
import { type Comparison, detailOf, idsOf, NO_TESTS, ranToItsEnd, withStatus } from "./compare-runs.js";
import { summariseTestRun } from "./diagnostics.js";
import type { Findings } from "./findings.js";
import { changesBehaviour, hollowTestFinder } from "./reading/hollow-tests.js";
import { patienceFor, type TestFiles, type Trial } from "./trial.js";

/** Finds the tests that fail twice on base plus the change's tests, and passed in every run on head. */
export async function failToPass(
  trial: Trial,
  module: Module,
  tests: TestFiles,
  { base, head }: Comparison,
  headRuns: readonly TestRun[],
): Promise<Partial<Findings>> {
  if (head.state === "exit_code_only") {
    return {
      provesNothing: [{ subject: head.command, reason: "gives only an exit code, so no single test is seen to fail" }],
    };
  }
  if (!changesBehaviour(trial.files)) return {};
  const unsteady = idsOf(
    headRuns.flatMap((run) => run.tests).filter((test) => test.status === "failed" || test.retried),
  );
  const steady = idsOf(withStatus(head, "passed").filter((test) => !unsteady.has(test.id)));
  const cured = (run: TestRun) => withStatus(run, "failed").filter((test) => steady.has(test.id));

  const tree = trial.withNewTests;
  // This tree is yet to be compiled, as head was only for its first run.
  const timeoutSeconds = patienceFor(Math.max(...headRuns.map(({ durationMs }) => durationMs)));
  const own = tests.own.length > 0 ? await runOwnTests(trial, module, tests.own, timeoutSeconds) : NO_TESTS;
  const seen = idsOf(own.tests);
  const oldTests = cured(base).filter((test) => !seen.has(test.id));
  const old =
    oldTests.length > 0 && tree !== trial.base
      ? await tree.runTests(module, { tests: oldTests }, { timeoutSeconds })
      : undefined;
  const failedOnce = [...cured(own), ...(old ? cured(old).filter((test) => !seen.has(test.id)) : oldTests)];

  const hollow = await findHollow(trial, failedOnce);
  const candidates = failedOnce.filter((test) => !hollow.some(({ subject }) => subject === test.id));
  const again =
    candidates.length > 0
      ? await tree.runTests(module, { tests: candidates }, { retry: true, timeoutSeconds })
      : NO_TESTS;
  const [failedTwice, flipped] = [idsOf(withStatus(again, "failed")), idsOf(withStatus(again, "passed"))];
  const ids = candidates.map((test) => test.id);
  return {
    failToPass: ids.filter((id) => failedTwice.has(id)),
    flaky: ids.filter((id) => flipped.has(id)),
    provesNothing: [...hollow, ...unloaded(own)],
  };
}

/** In some runners one file that does not load stops the others, which then get a run without it. */
async function runOwnTests(
  trial: Trial,
  module: Module,
  files: readonly string[],
  timeoutSeconds: number,
): Promise<TestRun> {
  const run = await trial.withNewTests.runTests(module, { files }, { timeoutSeconds });
  const loadable = files.filter((file) => run.loadErrors.every((error) => error.file !== file));
  if (run.tests.length > 0 || loadable.length === 0 || loadable.length === files.length) return run;
  const rest = await trial.withNewTests.runTests(module, { files: loadable }, { timeoutSeconds });
  return { ...rest, loadErrors: [...run.loadErrors, ...rest.loadErrors] };
}

async function findHollow(trial: Trial, failures: readonly TestCase[]): Promise<ProofFinding[]> {
  if (failures.length === 0) return [];
  const texts = new Map<string, string>();
  for (const file of new Set(failures.flatMap((test) => test.file ?? []))) {
    texts.set(file, decodeText((await trial.headFiles.read(file)) ?? new Uint8Array()));
  }
  const whyHollow = hollowTestFinder(trial.files, texts);
  return failures.flatMap((test) => {
    const reason = whyHollow(test);
    return reason ? [{ subject: test.id, reason }] : [];
  });
}

export function unloaded(run: TestRun): ProofFinding[] {
  // A build that is cut off at a limit reports a load error too, which is none.
  const isCutOff = run.stoppedBy !== undefined || (run.loadErrors.length === 0 && !ranToItsEnd(run));
  if (isCutOff && withStatus(run, "failed").length === 0) {
    return [{ subject: run.command, reason: `gave no complete result without the change (${summariseTestRun(run)})` }];
  }
  return run.loadErrors.map(({ file, message }) => ({
    subject: file ?? run.command,
    reason: "does not compile or import without the change, which proves nothing",
    detail: detailOf(message),
  }));
}
