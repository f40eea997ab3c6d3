import fc from "fast-check";
import { expect, test } from "vitest";
import type { Concern } from "../../src/domain/policy.js";
import { completed, splitByFolder } from "../../src/review/change/split.js";
import { policyOutcome } from "../../src/review/findings/deterministic.js";
import { placeAt, relocated } from "../../src/review/findings/place.js";
import { findQuote } from "../../src/review/verifying/expectation.js";
import { applyFix } from "../../src/review/verifying/suggestion.js";

const SEED = { seed: 7 };
const lines = fc.array(fc.constantFrom("a();", "b();", "return;", "}", "é = 1;"), { minLength: 1, maxLength: 12 });

test("a fingerprint outlasts moves and indentation, and tells copies of one line apart", () => {
  fc.assert(
    fc.property(lines, fc.nat(), fc.nat(5), (file, pick, shift) => {
      const at = (text: string[], line: number) => placeAt("a.js", text, { line, endLine: line });
      const line = 1 + (pick % file.length);
      const moved = [...Array<string>(shift).fill("other();"), ...file.map((text) => `  ${text}`)];
      expect(at(moved, line + shift).fingerprint).toBe(at(file, line).fingerprint);
      expect(new Set(file.map((_, index) => at(file, index + 1).fingerprint)).size).toBe(file.length);
      expect(moved[(relocated(at(file, line), moved)?.line ?? 0) - 1]?.trim()).toBe(file[line - 1]);
    }),
    SEED,
  );
});

test("a fix replaces whole lines, and keeps the file's line ends and encoding", () => {
  const saved = fc.record({
    end: fc.constantFrom("\n", "\r\n"),
    encoding: fc.constantFrom<BufferEncoding>("utf8", "utf16le"),
  });
  fc.assert(
    fc.property(
      lines,
      fc.nat(),
      fc.nat(),
      fc.constantFrom([], ["x"], ["x", "y"]),
      saved,
      (file, first, count, added, form) => {
        const bytesOf = (text: string[]) =>
          Buffer.from(`\uFEFF${text.map((line) => line + form.end).join("")}`, form.encoding);
        const line = 1 + (first % file.length);
        const endLine = line + (count % (file.length - line + 1));
        const fixed = applyFix(bytesOf(file), { line, endLine, replacement: added.join("\n") });
        expect(fixed).toEqual(bytesOf(file.toSpliced(line - 1, endLine - line + 1, ...added)));
      },
    ),
    SEED,
  );
  expect(applyFix(Buffer.from("a\n"), { line: 1, endLine: 2, replacement: "b" })).toBeUndefined();
  expect(applyFix(Buffer.from("a\n"), { line: 1, endLine: 1, replacement: "a" })).toBeUndefined();
});

test("a quote is found across the lines of a comment, with or without their marks", () => {
  const file = ["/**", " * Gives the total,", " *   never negative.", " */"];
  for (const quote of ["the total, never negative.", "* Gives the total,\n * never negative."]) {
    expect(findQuote(quote, file)).toEqual([{ line: 2, endLine: 3 }]);
  }
  expect(findQuote("never positive", file)).toEqual([]);
});

test("a split with no model makes no part of a lockfile or of tests alone", () => {
  const paths = ["src/cart/a.js", "test/cart/a.test.js", "src/tax/b.js", "test/unit/c.test.js", "yarn.lock"];
  const files = paths.map(
    (path) => ({ path, status: "added", addedLines: 1, removedLines: 0, binary: false }) as const,
  );
  expect(splitByFolder(files, [{ path: "yarn.lock", reason: "lockfile" }])).toEqual([
    { title: "cart", paths: paths.slice(0, 2) },
    { title: "tax", paths: ["src/tax/b.js"] },
    { title: "The rest", paths: paths.slice(3) },
  ]);
});

test("many risks of one kind leave room for another", () => {
  const concern = (rule: Concern["rule"], path: string): Concern => ({
    rule,
    path,
    key: path,
    decision: "ask",
    message: `${path} changed.`,
  });
  const concerns = [...[..."abcdef"].map((path) => concern("sensitive", path)), concern("migration", "m")];
  expect(policyOutcome(concerns, { generators: [] }).risks.slice(2)).toEqual([
    "c changed.",
    "3 more of that kind: d, e, f",
    "m changed.",
  ]);
});

test("a model's split names each changed file once, and no other", () => {
  const files = ["a", "b", "c"].map(
    (path) => ({ path, status: "added", addedLines: 1, removedLines: 0, binary: false }) as const,
  );
  expect(
    completed(
      [
        { title: "First", paths: ["a", "z"] },
        { title: "Second", paths: ["a"] },
      ],
      files,
    ),
  ).toEqual([
    { title: "First", paths: ["a"] },
    { title: "The rest", paths: ["b", "c"] },
  ]);
});
