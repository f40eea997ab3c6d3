import fc from "fast-check";
import { expect, test } from "vitest";
import { completed } from "../../src/review/change/split.js";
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
