import { isErrorOfKind } from "../domain/errors.js";
import type { ProofFinding } from "../domain/proof.js";
import { plural } from "../domain/text.js";
import type { Module } from "../toolchains/toolchain.js";
import { type Comparison, idsOf, ranToItsEnd, withStatus } from "./compare-runs.js";
import { failToPass } from "./fail-to-pass.js";
import { combine, type Findings, isSettled } from "./findings.js";
import { lostTests } from "./lost-tests.js";
import { compareChecks, compareSuites } from "./nothing-broke.js";
import { runOldTests } from "./old-tests.js";
import type { Scope } from "./scope.js";
import { moduleLabel, type TestFiles, type Trial, testFilesOf } from "./trial.js";

const NOT_SET_UP = "could not be set up";

export const isFailedSetup = ({ subject, reason }: ProofFinding, module: Module): boolean =>
  subject === moduleLabel(module) && reason.startsWith(NOT_SET_UP);

/** The first four checks, for one module. */
export async function proveModule(trial: Trial, module: Module, testsOnly: boolean): Promise<Findings> {
  let findings = combine();
  try {
    findings = module.tests
      ? await proveTests(trial, module)
      : combine({ notRun: [`There is no test command for ${moduleLabel(module)}.`] });
    if (testsOnly) return findings;
    if (!isSettled(findings)) return combine(findings, await compareChecks(trial, module));
    return combine(findings, { notRun: [`The proof of ${moduleLabel(module)} stopped at its first failure.`] });
  } catch (error) {
    if (!isErrorOfKind(error, "environment", "workspace")) throw error;
    const detail = [error.message, error.cure].filter(Boolean).join("\n");
    const reason = `${NOT_SET_UP}: ${error.message.split("\n")[0]}`;
    return combine(findings, { blockers: [{ subject: moduleLabel(module), reason, detail }] });
  }
}

async function proveTests(trial: Trial, module: Module): Promise<Findings> {
  const tests = await testFilesOf(trial, module);
  const { findings, widest } = await compareSuites(trial, module, tests);
  if (!widest) return findings;
  const { scope, comparison, headRuns } = widest;
  return combine(
    findings,
    coverage(module, tests, scope, comparison),
    { lost: lost(trial, module, comparison) },
    await failToPass(trial, module, tests, comparison, headRuns),
    await runOldTests(trial, module, tests, scope, comparison),
  );
}

/** Without a full list of base's tests, the test files themselves must show what was removed. */
function lost({ edits, project }: Trial, module: Module, { base, head, retry }: Comparison) {
  const listed = base.state === "complete" && base.loadErrors.length === 0;
  const removed = listed ? [] : edits.removed.filter(({ path }) => project.moduleOf(path) === module);
  return [...lostTests(base, retry ?? head, edits.isRenamed), ...removed.map(({ finding }) => finding)];
}

/** What the comparison covered, and what it left out. */
function coverage(
  module: Module,
  tests: TestFiles,
  scope: Scope,
  { base, head, retry }: Comparison,
): Partial<Findings> {
  const passed = head.state === "exit_code_only" || withStatus(retry ?? head, "passed").length > 0;
  const label = moduleLabel(module);
  const expectedTests = tests.onHead.length > 0 && scope.files?.length !== 0;
  const baseIds = idsOf(base.tests);
  const skipped = withStatus(head, "skipped").filter((test) => !baseIds.has(test.id));
  const notRun = [
    scope.note,
    !passed && `No test of ${label} ran.`,
    !ranToItsEnd(base) && `The tests of ${label} do not run to their end on base, so some may be lost unseen.`,
    skipped.length > 0 && `Skipped on head: ${plural(skipped.length, "new test")}, such as ${skipped[0]?.id}.`,
  ];
  const ranNone = !passed && expectedTests && base.tests.every((test) => test.status === "skipped");
  return {
    tested: passed ? [module.folder] : [],
    blockers: ranNone ? [{ subject: head.command, reason: `ran no test, though ${label} has test files` }] : [],
    notRun: notRun.filter((note) => typeof note === "string"),
  };
}
