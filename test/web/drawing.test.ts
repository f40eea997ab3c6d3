import { parsePatch, structuredPatch } from "diff";
import { expect, test } from "vitest";
import type { ProofHunk } from "../../src/domain/proof.js";
import { dollars, duration, percent, repoName } from "../../web/core/format.js";
import { ticksUpTo } from "../../web/plots/scale.js";
import { diffLines } from "../../web/run/diff-rows.js";

const hunkAt = (line: number): ProofHunk => ({
  path: "a",
  line,
  addedLines: 1,
  removedLines: 1,
  support: "tested",
  tests: [`at ${line}`],
});

test("each of the proof's hunks is marked below its own lines, even where git shows several as one", () => {
  const { hunks } = structuredPatch("a", "a", "1\n2\n3\n4\n5\n6", "1\ntwo\nmore\n3\n5\nsix");
  const marked = diffLines(hunks, [hunkAt(2), hunkAt(5), hunkAt(6)]).filter(({ support }) => support.length > 0);
  expect(
    marked.map(({ text, before, after, support }) => [text, before, after, support.flatMap(({ tests }) => tests)]),
  ).toEqual([
    ["more", undefined, 3, ["at 2"]],
    ["4", 4, undefined, ["at 5"]],
    ["six", undefined, 6, ["at 6"]],
  ]);
});

test("a new file's lines count from 1", () => {
  const [patch] = parsePatch("--- /dev/null\n+++ b/a\n@@ -0,0 +1,2 @@\n+one\r\n+two\n");
  expect(diffLines(patch?.hunks ?? [], []).map(({ after, text }) => [after, text])).toEqual([
    [1, "one"],
    [2, "two"],
  ]);
});

test("rounding never turns something into nothing, or nearly all into all", () => {
  expect([0, 0.01, 0.8, 52.4, 99.6, 99.99, 100].map(percent)).toEqual([
    "0%",
    "<0.1%",
    "0.8%",
    "52%",
    "99.6%",
    ">99.9%",
    "100%",
  ]);
  expect([0, 0.0001, 0.004, 2.5, 1234.5].map(dollars)).toEqual(["$0.00", "<$0.001", "$0.004", "$2.50", "$1,235"]);
  expect([0, 1500, 30 * 60_000, 48 * 3_600_000, 96 * 3_600_000].map(duration)).toEqual([
    "0 ms",
    "1.5 s",
    "30 min",
    "48 h",
    "4 d",
  ]);
});

test("an axis has round values that reach the largest", () => {
  expect(ticksUpTo(0.93, 4)).toEqual([0, 0.25, 0.5, 0.75, 1]);
  expect(ticksUpTo(2, 4, { whole: true })).toEqual([0, 1, 2]);
  expect(ticksUpTo(0, 2)).toEqual([0, 0.5, 1]);
});

test.each([
  "https://git.example/acme/shop.git",
  "git@git.example:acme/shop.git",
  "/srv/acme/shop/",
  "https://dev.example/org/acme/_git/shop",
])("%s is acme/shop", (repo) => expect(repoName(repo)).toBe("acme/shop"));
