import { expect, test } from "vitest";
import type { Attempt, FixAttempt, ReviewAttempt } from "../../src/domain/evaluation.js";
import { comparisonSchema, reportSchema } from "../../src/domain/evaluation-report.js";
import type { JournalEvent } from "../../src/domain/journal.js";
import type { Proof } from "../../src/domain/proof.js";
import { compare } from "../../src/evaluation/report/compare.js";
import { measureDiffs } from "../../src/evaluation/report/diff-measures.js";
import { sampleOf } from "../../src/evaluation/report/judging.js";
import { measure } from "../../src/evaluation/report/measured.js";
import { reportOf } from "../../src/evaluation/report/report.js";
import { seeded, times } from "../support/chance.js";
import { BUGGY, did, diffOf, evaluationOf, fixAttempt, fixWith, journalOf } from "../support/made-up-evaluation.js";

const sideOf = (attempts: readonly Attempt[]) => ({
  evaluation: evaluationOf(attempts),
  attempts: attempts.map((attempt) => measure(attempt, [])),
});
function report(all: readonly Attempt[], judgements: Parameters<typeof reportOf>[2] = []) {
  const { evaluation, attempts } = sideOf(all);
  return reportSchema.parse(reportOf(evaluation, attempts, judgements));
}
const NOTHING = diffOf({});
const BLOATED = fixWith("+", "log();\n".repeat(30));
const HANDED_BACK = { finalStatus: "needs_human", verdict: undefined } as const;

test("rates are over tasks, and the proof's pick is the first proven attempt, right or wrong", () => {
  const go = { task: { ...fixAttempt("c", 1, true).task, language: "go" } };
  const { fixes } = report([
    ...[true, true, true].map((passed, at) => fixAttempt("a", at + 1, passed)),
    ...[false, true, true].map((passed, at) => fixAttempt("b", at + 1, passed)),
    ...[false, false, true].map((passed, at) =>
      fixAttempt("c", at + 1, passed, { ...go, ...(!passed && HANDED_BACK) }),
    ),
    fixAttempt("unfinished", 1, false),
  ]);
  expect(fixes?.rates).toMatchObject({
    passAt1: { value: expect.closeTo(0.5), sample: 4 },
    firstProven: { value: 2 / 3, sample: 3 },
    passAtK: { value: 1 },
    passHatK: { value: 1 / 3 },
  });
  expect(fixes?.groups.language).toMatchObject([
    { name: "javascript", tasks: 3 },
    { name: "go", passAt1: { value: 1 / 3 } },
  ]);
  expect(fixes?.curve.map(({ passHatK }) => passHatK?.value)).toEqual(
    [2 / 3, 4 / 9, 1 / 3].map((v) => expect.closeTo(v)),
  );
  expect(fixes?.usdPerPass).toBe(5 / 6);
});

test("a change is measured without its tests, documents and layout", () => {
  const person = diffOf({
    "src/add.js": [BUGGY, BUGGY.replace("-", "+")],
    "src/b.js": ["1\n", "2\n"],
    "CHANGELOG.md": ["", "x\n"],
  });
  const agent = diffOf({
    "src/add.js": [BUGGY, "export const add = (a, b) =>\n  a+b;\n"],
    "package.json": ["{}\n", '{"a":1}\n'],
    "test/a.test.js": ["", "export const helper = 1;\n"],
  });
  const measures = {
    fileRecall: 0.5,
    irrelevantFiles: 1,
    changedLines: 5,
    changesDependencies: 1,
    changesPublicApi: 0,
  };
  expect(measureDiffs(agent, person)).toMatchObject({
    agent: measures,
    person: { changedLines: 4, changesDependencies: 0 },
  });
  const similarity = (diff = NOTHING) => measureDiffs(diff, fixWith("+")).agent.similarity;
  expect([similarity(fixWith(" + ")), similarity(fixWith("*")), similarity()]).toEqual([1, 0.5, 0]);
  expect(similarity({ ...BLOATED, text: BLOATED.text.slice(0, -50) })).toBeUndefined();
});

test.each([
  ["a.ts", "export function f(a) { return 1; }", "export function f(a, b) { return 1; }", 1],
  ["a.ts", "export function f(a) { return 1; }", "export function f(a) { return 2; }", 0],
  ["a.ts", "export const LIMIT = 1;", "export const LIMIT = 2;", 0],
  ["a.py", "def f(a):", "def f(a, b=1):", 1],
  ["a.py", "def _f(a):", "def _f(a, b):", 0],
  ["a.go", "", "func (c *Cart) Total() int {", 1],
  ["a.go", "", "func (c *Cart) total() int {", 0],
  ["a.rs", "pub fn f() {", "pub(crate) fn f() {", 1],
  ["A.java", "  public int f() {", "  public long f() {", 1],
])("in %s, `%s` becomes `%s`: public API changes %i", (path, before, after, expected) => {
  const diff = diffOf({ [path]: [`${before}\n`, `${after}\n`] });
  expect(measureDiffs(diff, diff).agent.changesPublicApi).toBe(expected);
});

const TESTED = [did("edit"), did("test")];
test.each<[string, Partial<FixAttempt>, JournalEvent[]]>([
  ["environment", { finalStatus: "blocked", cause: "environment", agent: NOTHING }, []],
  ["environment", { hiddenTests: { outcome: "not_run", stillFailing: [], broken: [] } }, TESTED],
  ["gave_up", { ...HANDED_BACK, cause: "handed_back", agent: NOTHING }, []],
  ["gave_up", { ...HANDED_BACK, cause: "budget" }, TESTED],
  ["localisation", { agent: diffOf({ "src/other.js": ["1\n", "2\n"] }) }, TESTED],
  ["over_edit", { hiddenTests: { outcome: "failed", stillFailing: [], broken: ["zero"] } }, TESTED],
  ["over_edit", { agent: BLOATED }, TESTED],
  ["no_test_run", {}, [did("test"), did("edit"), did("command", "cat test/a.js")]],
  ["misread", {}, [did("edit"), did("command", "npm test")]],
])("a failure is put down to %s", (cause, attempt, events) => {
  expect(measure(fixAttempt("a", 1, false, attempt), journalOf(events)).failure?.cause).toBe(cause);
});

test("scope, policy and conventions come from the journal, and are unknown without it", () => {
  const concerns = [{ rule: "path", decision: "deny", message: "", key: "k" }] as const;
  const refused = { type: "policy_decided", about: "c", decision: "deny", concerns } as const;
  const proof = { brokenCommands: [{ subject: "eslint", reason: "the lint check fails on head" }] } as unknown as Proof;
  const plan = { summary: "", files: ["src/other.js"] };
  const entries = journalOf([{ type: "plan_set", plan }, refused, refused, { type: "proof_recorded", proof }]);
  const attempt = fixAttempt("a", 1, true);
  expect(measure(attempt, entries).measures).toMatchObject({
    beyondScope: 1,
    policyViolations: 1,
    brokeConventions: 1,
  });
  expect(report([attempt])).toMatchObject({
    fixes: { measures: { policyViolations: { mean: null, sample: 0 } } },
    notes: [expect.stringContaining("Retention")],
  });
});

const place = { path: "a.js", line: 1, endLine: 1 };
function review(id: string, isBuggy: boolean, hits: boolean[]): ReviewAttempt {
  const findings = hits.map(
    (hit) => ({ ...place, title: "Wrong", category: "correctness", severity: "high", hit }) as const,
  );
  const passed = isBuggy ? hits.includes(true) : hits.length === 0;
  return { ...fixAttempt(id, 1, passed), type: "review", status: "reviewed", bugs: isBuggy ? [place] : [], findings };
}

test("reviews give recall and false positives, and negative cases their score", () => {
  const stopped = { ...fixAttempt("n1", 1, true), type: "negative", stoppedBy: "harness" } as const;
  const reviews = [review("a", true, [true]), review("b", true, [false]), review("c", false, [false, false])];
  const clean = times(3, (index) => review(`d${index}`, false, []));
  expect(report([...reviews, ...clean, stopped, { ...fixAttempt("n2", 1, false), type: "negative" }])).toMatchObject({
    fixes: null,
    reviews: {
      recall: { value: 0.5, sample: 2 },
      falsePositives: { value: 0.25, sample: 4 },
      findingsPerCleanChange: 0.5,
    },
    negatives: { stopped: { value: 0.5 }, byHarness: 1, byModel: 0 },
  });
});

test("the sample is seeded, has one delivered change a task, and its verdicts are counted by change", () => {
  const attempts = times(30, (at) =>
    fixAttempt(`t${at % 10}`, 1 + Math.floor(at / 10), at < 20, at % 10 ? {} : HANDED_BACK),
  );
  const sample = sampleOf(attempts);
  expect(new Set(sample.map(({ task }) => task.id)).size).toBe(9);
  expect(new Set(sample.map(({ number }) => number)).size).toBeGreaterThan(1);
  expect(sampleOf(attempts.toReversed())).toEqual(sample);
  const verdicts = [
    ["e1-t1-1", "merge"],
    ["e1-t1-1", "edit"],
    ["e1-t2-3", "reject"],
  ] as const;
  const { fixes } = report(
    attempts,
    verdicts.map(([runId, verdict], at) => ({ runId, verdict, at, by: `p${at}` })),
  );
  expect(fixes?.judged).toMatchObject({ changes: 2, mergeable: { value: 0.25 }, mergeableIfPassed: { value: 0.5 } });
});

const compared = (before: Attempt[], after: Attempt[]) =>
  comparisonSchema.parse(compare(sideOf(before), sideOf(after)));
const passing = (count: number, more?: Partial<FixAttempt>) =>
  times(20, (at) => fixAttempt(`t${at}`, 1, at < count, more));
const verdictsOf = ({ differences }: ReturnType<typeof compared>) =>
  Object.fromEntries(differences.map(({ name, verdict }) => [name, verdict]));

test("fewer passes are a regression, and so are more passes with larger diffs", () => {
  const fewer = compared(passing(15), passing(8));
  expect([fewer.regressed, fewer.lost.length, fewer.differences[0]?.pWorse]).toEqual([true, 7, 2 ** -7]);
  const larger = compared(passing(10), passing(18, { agent: BLOATED }));
  expect([larger.regressed, verdictsOf(larger)]).toMatchObject([
    true,
    { passed: "better", changedLines: "regression" },
  ]);
  const noisier = times(8, (at) => review(`r${at}`, false, [false]));
  expect(
    verdictsOf(
      compared(
        times(8, (at) => review(`r${at}`, false, [])),
        noisier,
      ),
    ).falsePositives,
  ).toBe("regression");
});

test("a higher price is only shown, too few tasks are said to be so, and unpaired ones are left out", () => {
  const dearer = compared(passing(10), passing(7, { costUsd: 2 }).slice(1));
  expect([dearer.regressed, verdictsOf(dearer).costUsd]).toEqual([false, "worse"]);
  expect(dearer.notes).toEqual([
    expect.stringContaining("Left out: 1 task"),
    expect.stringContaining("worse on 3 tasks"),
  ]);
  expect(() => compared(passing(1), [fixAttempt("other", 1, true)])).toThrow("no task in common");
});

test("two evaluations of one configuration are a regression less than once in twenty", () => {
  const random = seeded(5);
  const [passed, failed] = [measure(fixAttempt("t", 1, true), []), measure(fixAttempt("t", 1, false), [])];
  const evaluation = evaluationOf([passed]);
  const alarms = times(400, () => {
    const chances = times(30, random);
    const side = () => ({
      evaluation,
      attempts: times(90, (at) => ({
        ...(random() < (chances[at % 30] ?? 0) ? passed : failed),
        task: { ...passed.task, id: `t${at % 30}` },
        measures: {
          changedLines: 2 + 60 * random() ** 2,
          irrelevantFiles: +(random() < 0.2),
          policyViolations: +(random() < 0.2),
        },
      })),
    });
    return compare(side(), side()).regressed;
  });
  expect(alarms.filter(Boolean).length / alarms.length).toBeLessThan(0.05);
});
