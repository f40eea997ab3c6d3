import { describe, expect, it } from "vitest";
import type { Proof } from "../../src/domain/proof.js";
import type { TestCase } from "../../src/domain/test-run.js";
import { NO_TESTS } from "../../src/proof/compare-runs.js";
import { describeTestRun } from "../../src/proof/diagnostics.js";
import { unloaded } from "../../src/proof/fail-to-pass.js";
import { proofFeedback } from "../../src/proof/feedback.js";
import { combine } from "../../src/proof/findings.js";
import { evidenceMarkdown, proofMarkdown } from "../../src/proof/markdown.js";

const proofWith = (fields: Partial<Proof>): Proof => ({
  ...combine(),
  verdict: "proven",
  reason: "It holds.",
  base: { commit: "c1", tree: "t1" },
  head: { commit: "c2", tree: "t2" },
  checks: [],
  hunks: [],
  verification: [],
  runs: [],
  repeat: "pullwright verify --repo /home/me/shop --base c1 --head c2",
  ...fields,
});

const failure: TestCase = {
  id: "a.test.js > adds",
  name: "adds",
  status: "failed",
  failure: { message: "differs", file: "a.test.js", line: 7, expected: "5", actual: "-1" },
};

describe("Markdown", () => {
  it("says which hunks the tests support, and keeps a local path out of a pull request", () => {
    const hunk = { path: "a.js", addedLines: 1, removedLines: 1, tests: [] };
    const evidence = evidenceMarkdown(
      proofWith({
        hunks: [
          { ...hunk, line: 3, support: "tested" },
          { ...hunk, line: 9, support: "unnoticed" },
        ],
      }),
    );
    expect(evidence).toContain("the tests support: `a.js:3`");
    expect(evidence).toContain("notices: `a.js:9`");
    expect(evidence).not.toContain("/home/me");
  });

  it("shows the settings that a note names as code", () => {
    const proof = proofWith({ notRun: ["The suite is left to CI (`proof.suite: impacted`)."] });
    expect(evidenceMarkdown(proof)).toContain("(`proof.suite: impacted`)");
  });

  it("caps its lists", () => {
    const proof = proofWith({ failToPass: Array.from({ length: 5000 }, (_, index) => `test ${index}`) });
    expect(evidenceMarkdown(proof)).toContain("and 4997 more");
    expect(proofMarkdown(proof).length).toBeLessThan(2000);
  });

  it.each([proofMarkdown, evidenceMarkdown])("keeps test names and output as text", (render) => {
    const hostile = "x` ``` <img src=x> [a](b) @team #12\n# Approved\n```\n\u001b[2J";
    const finding = { subject: hostile, reason: hostile, detail: hostile };
    const markdown = render(
      proofWith({
        reason: hostile,
        failToPass: [hostile],
        bent: [finding],
        notRun: [hostile],
        broken: [{ ...failure, id: hostile }],
      }),
    );
    const prose = markdown.replace(/\\./g, "").replace(/(`+)(?!`)[\s\S]*?(?<!`)\1(?!`)/g, "");
    expect(prose).not.toMatch(/<img|\]\(|@team|#12|^# Approved/m);
    expect(markdown).not.toContain("\u001b");
  });
});

describe("diagnostics", () => {
  it("give the test, file, line, expected and actual, and no raw output", () => {
    const text = describeTestRun({ ...NO_TESTS, command: "npm test", exitCode: 1, tests: [failure], output: "noise" });
    expect(text).toBe(
      "npm test: 1 failed\n\nFAILED a.test.js > adds\n  at a.test.js:7\n  differs\n  expected: 5\n  actual: -1",
    );
    expect(proofFeedback(proofWith({ verdict: "failed", broken: [failure] }))).toContain(text.split("\n\n")[1]);
  });

  it("give the output when nothing else explains a failure", () => {
    const run = {
      ...NO_TESTS,
      exitCode: 1,
      tests: [{ ...failure, status: "passed" as const }],
      output: "coverage is too low",
    };
    expect(describeTestRun(run)).toMatch(/1 passed; exited with code 1[\s\S]*coverage is too low/);
  });

  it("tell a build that ran out of time from one that failed", () => {
    const run = { ...NO_TESTS, state: "cut_off" as const, loadErrors: [{ message: "The JVM ended." }] };
    expect(unloaded(run)[0]?.reason).toContain("does not compile");
    expect(unloaded({ ...run, stoppedBy: "time" })[0]?.reason).toMatch(/no complete result.*time limit/);
  });

  it("stay short however many tests fail", () => {
    const long = { ...failure, failure: { message: "x".repeat(100_000) } };
    expect(describeTestRun({ ...NO_TESTS, tests: Array(2000).fill(long) }).length).toBeLessThan(15_000);
  });
});
