import type { RerunTest } from "../../domain/campaign.js";
import type { TestCase, TestRun } from "../../domain/test-run.js";
import { oneLine } from "../../domain/text.js";
import type { Bench } from "../../policy/changes/fresh-sandbox.js";
import { describeFailures } from "../../proof/diagnostics.js";

/** How likely a change that mends nothing may be to get through by luck, were the measured rate the true one. */
const LUCK = 0.01;

export interface Tally extends RerunTest {
  readonly failure?: TestCase;
}

/** Runs every test `times` over, each time in a fresh sandbox, so that no run leaves anything to the next. */
export async function rerun(
  { project, changes, signal }: Bench,
  times: number,
  announce: (text: string) => void,
  isSettled: (tallies: ReadonlyMap<string, Tally>) => boolean = () => false,
): Promise<{ runs: number; tallies: Map<string, Tally> }> {
  const tallies = new Map<string, Tally>();
  let runs = 0;
  while (runs < times && !isSettled(tallies)) {
    announce(`Running the tests, ${++runs} of ${times}`);
    const workbench = await project.openWorkbench(changes);
    try {
      for (const module of project.modules.filter(({ tests }) => tests)) {
        const run = await workbench.runTests(module, {}, { signal });
        const prefix = module.folder === "." ? "" : `${module.folder}: `;
        for (const test of casesOf(run)) count(tallies, { ...test, id: prefix + test.id });
      }
      signal?.throwIfAborted();
    } finally {
      await workbench.dispose();
    }
  }
  return { runs, tallies };
}

/** A command that reports no single tests is one test. */
function casesOf(run: TestRun): readonly TestCase[] {
  if (run.state !== "exit_code_only") return run.tests;
  const { command, exitCode, output } = run;
  return [{ id: command, name: command, status: exitCode === 0 ? "passed" : "failed", failure: { message: output } }];
}

/** A test that its runner had to retry both failed and passed. */
function count(tallies: Map<string, Tally>, test: TestCase): void {
  const { id, passes, failures, failure } = tallies.get(test.id) ?? { id: test.id, passes: 0, failures: 0 };
  const failed = test.status === "failed" || test.retried === true;
  tallies.set(id, {
    id,
    passes: passes + Number(test.status === "passed"),
    failures: failures + Number(failed),
    failure: failure ?? (failed ? test : undefined),
  });
}

export const isFlaky = ({ passes, failures }: RerunTest): boolean => passes > 0 && failures > 0;

/** The runs that a change must pass: no fewer than on base, and more for a failure that is rare. */
export function runsToTrust(flaky: readonly RerunTest[], runsOnBase: number): number {
  const rarest = flaky.reduce((least, { failures }) => Math.min(least, failures / runsOnBase), 1);
  return Math.max(runsOnBase, Math.ceil(Math.log(LUCK) / Math.log(1 - rarest)));
}

export function rerunEvent(tree: string, runs: number, tallies: readonly Tally[]) {
  const tests = tallies.map(({ id, passes, failures }) => ({ id, passes, failures }));
  const output = describeFailures(tallies.flatMap(({ failure }) => failure ?? []));
  return { type: "tests_rerun", tree, runs, tests, output } as const;
}

export function describeRate({ passes, failures }: RerunTest, runs: number): string {
  if (failures > 0) return `failed ${failures} of ${runs} runs`;
  return passes === 0 ? "no longer runs" : `passed ${passes} of ${runs} runs`;
}

export function describeRates({ tests, runs }: { tests: readonly RerunTest[]; runs: number }): string {
  return tests
    .slice(0, 30)
    .map((test) => `${oneLine(test.id, 300)} ${describeRate(test, runs)}.`)
    .join("\n");
}
