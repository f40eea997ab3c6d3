import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseJUnit } from "../../../src/toolchains/reports/junit.js";
import { MAX_REPORT_CHARACTERS } from "../../../src/toolchains/reports/limits.js";
import { emptyReport, mergeReports, numberDuplicates } from "../../../src/toolchains/reports/merge.js";

const suite = (content: string) => `<testsuite name="all">${content}</testsuite>`;
const failureOf = (text: string) =>
  parseJUnit(suite(`<testcase name="t"><failure><![CDATA[${text}]]></failure></testcase>`), { folder: "api" }).tests[0]
    ?.failure;

const MIXED = `\uFEFF<?xml version="1.0"?>
<testsuites><testsuite name="outer"><testsuite name="inner" file="test/cart.php">
  <testcase classname="Cart" name="adds &amp; &#x1F6D2;"/>
  <testcase classname="Cart" name="twice"><error message="boom"/></testcase>
  <testcase classname="Cart" name="twice"><skipped/></testcase>
  </testsuite>
  <testcase name="off" status="notrun"/>
  <testcase name="both"><skipped/><failure><![CDATA[</testsuite></testsuites>]]></failure></testcase>
  <testcase name="flaky"><flakyFailure message="once"/></testcase>
  <testcase name="rerun"><failure/><rerunFailure/></testcase>
</testsuite></testsuites>`;

describe("parseJUnit", () => {
  it("reads nested suites, every status and duplicates", () => {
    const { state, tests } = parseJUnit(MIXED);
    expect(state).toBe("complete");
    expect(tests.map(({ id, status, retried }) => [id, status, retried])).toEqual([
      ["Cart.adds & 🛒", "passed", undefined],
      ["Cart.twice", "failed", undefined],
      ["Cart.twice #2", "skipped", undefined],
      ["outer.off", "skipped", undefined],
      ["outer.both", "failed", undefined],
      ["outer.flaky", "passed", true],
      ["outer.rerun", "failed", undefined],
    ]);
    expect(tests[0]?.file).toBe("test/cart.php");
  });

  it("calls every proper prefix of a report cut off", () => {
    const states = Array.from(MIXED, (_, length) => parseJUnit(MIXED.slice(0, length)).state);
    expect(new Set(states)).toEqual(new Set(["cut_off"]));
  });

  it("keeps files that did not load apart from failures", () => {
    const report = parseJUnit(
      suite(`<testcase name="a"><error message="collection failure">ImportError</error></testcase>
        <testcase classname="Test suite failed to run" name="b"><error>syntax</error></testcase><error message="no start"/>`),
    );
    expect(report.tests).toEqual([]);
    expect(report.loadErrors).toHaveLength(3);
  });

  it.each([
    ["expected: <5> but was: <-1>\n\tat a.B.c(B.java:9)", { expected: "5", actual: "-1" }],
    [
      "Expected: 5\nReceived: -1\n at f (/workspace/node_modules/x.js:1:1)\n at /workspace/api/a.js:7:3",
      { expected: "5", actual: "-1", file: "api/a.js", line: 7 },
    ],
    [
      'File "outer.py", line 2, in f\nFile "t/a.py", line 4, in g\nAssertionError: -1 != 5',
      { expected: "5", actual: "-1", file: "api/t/a.py", line: 4 },
    ],
    ["AssertionError: Lists differ: [] != [1]", { expected: "[1]", actual: "[]" }],
    ["at /etc/other.js:3", {}],
  ])("reads the place and the values in %j", (message, details) => {
    expect(failureOf(message)).toEqual({ message, ...details });
  });

  it("expands no declared entity", () => {
    const doctype = '<!DOCTYPE x [<!ENTITY a "aaaaaaaaaa"><!ENTITY b "&a;&a;&a;&a;&a;">]>';
    expect(parseJUnit(doctype + suite('<testcase name="&b;"/>')).tests[0]?.name).toBe("&b;");
  });

  it.each([
    ["another kind of XML", "<TestRun/>", /not JUnit XML/],
    ["an oversized report", " ".repeat(MAX_REPORT_CHARACTERS + 1), /larger than 64 MB/],
  ])("refuses %s with the reason", (_, xml, reason) => {
    expect(parseJUnit(xml)).toMatchObject({
      state: "cut_off",
      loadErrors: [{ message: expect.stringMatching(reason) }],
    });
  });
});

describe("merging", () => {
  it("is complete only if every part is", () => {
    expect(mergeReports([]).state).toBe("missing");
    expect(mergeReports([emptyReport("complete"), emptyReport("complete")]).state).toBe("complete");
    expect(mergeReports([emptyReport("complete"), emptyReport("cut_off")]).state).toBe("cut_off");
  });

  it("makes any ids unique", () => {
    const property = fc.property(fc.array(fc.constantFrom("a", "a #2", "a #3", "a #2 #2", "b")), (ids) => {
      const numbered = numberDuplicates(ids.map((id) => ({ id, name: id, status: "passed" })));
      expect(new Set(numbered.map(({ id }) => id)).size).toBe(ids.length);
    });
    fc.assert(property, { seed: 1 });
  });
});
