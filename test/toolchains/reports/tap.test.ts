import fc from "fast-check";
import { expect, it } from "vitest";
import { looksLikeTap, parseTap } from "../../../src/toolchains/reports/tap.js";

const statuses = (text: string) => parseTap(text).tests.map(({ id, status }) => `${status} ${id}`);

it("reads points, directives and escapes, and passes over other lines", () => {
  const tap =
    "building\r\n1..5\r\nok 1 - adds\r\nnot ok 2 issue \\# skip\r\nok 3 net # SKIP offline\r\nnot ok 4 - later # todo\r\nok\r\nokay\r\n";
  expect(parseTap(tap).state).toBe("complete");
  expect(statuses(tap)).toEqual([
    "passed adds",
    "failed issue # skip",
    "skipped net",
    "skipped later",
    "passed test 1",
  ]);
});

it("names subtests after their parents, and keeps a parent only for a failure of its own", () => {
  const tap = `TAP version 14
# Subtest: cart
    # Subtest: totals
        ok 1 - sums
        not ok 2 - rounds
        1..2
    not ok 1 - totals
    1..1
not ok 1 - cart # time=3.2ms
    ok 1 - opens
    1..1
not ok 2 - teardown
1..2`;
  expect(parseTap(tap).state).toBe("complete");
  expect(statuses(tap)).toEqual([
    "passed cart > totals > sums",
    "failed cart > totals > rounds",
    "passed teardown > opens",
    "failed teardown",
  ]);
});

it("reads YAML and comment diagnostics, and no point inside them", () => {
  const { tests, state } = parseTap(`1..2
not ok 1 - yaml
  ---
  output: |
    ok 7 - quoted
  wanted: [1]
  found: two
  at: { file: t/a.js, line: 4 }
  ...
not ok 2 - perl
#   at t/b.t line 9.
#          got: '1'
#     expected: '2'`);
  expect(state).toBe("complete");
  expect(tests.map((test) => test.failure)).toMatchObject([
    { file: "t/a.js", line: 4, expected: "[1]", actual: "two" },
    { file: "t/b.t", line: 9, expected: "'2'", actual: "'1'" },
  ]);
});

it.each([
  ["no plan", "ok 1\nok 2"],
  ["a short run", "1..3\nok 1\nok 2"],
  ["more points than planned", "1..1\nok 1\nok 2"],
  ["a bail-out", "1..1\nok 1\nBail out! no database"],
  ["a short subtest", "    1..2\n    ok 1\nok 1\n1..1"],
  ["a subtest without its parent", "1..1\nok 1\n    ok 1"],
])("calls %s cut off", (_, tap) => {
  expect(parseTap(tap).state).toBe("cut_off");
});

it("accepts a skipped plan, and several programs in turn", () => {
  expect(parseTap("1..0 # SKIP no database")).toEqual({ state: "complete", tests: [], loadErrors: [] });
  expect(parseTap("1..1\nok 1 a\nok 1 b\n1..1").state).toBe("complete");
});

it("does not take ordinary output for TAP", () => {
  expect(["ok", "ok  \texample.com/pkg\t0.1s", "all 1..3 done"].filter(looksLikeTap)).toEqual([]);
});

it("counts any run rightly, and sees any loss of lines", () => {
  const property = fc.property(fc.array(fc.boolean(), { minLength: 1 }), fc.nat(), (results, cut) => {
    const lines = [...results.map((ok, index) => `${ok ? "" : "not "}ok ${index + 1} - same`), `1..${results.length}`];
    expect(parseTap(lines.join("\n")).tests.map((test) => test.status === "passed")).toEqual(results);
    expect(parseTap(lines.slice(0, cut % lines.length).join("\n")).state).toBe("cut_off");
  });
  fc.assert(property, { seed: 1 });
});

it("keeps the name of a point with no description when a described one is added before it", () => {
  expect(statuses("ok 1 a\nok 2\nok 3\n1..3")).toEqual(["passed a", "passed test 1", "passed test 2"]);
  expect(statuses("ok 1 a\nok 2 b\nok 3\nok 4\n1..4").slice(2)).toEqual(["passed test 1", "passed test 2"]);
});
