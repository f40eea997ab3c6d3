import fc from "fast-check";
import { expect, test } from "vitest";
import { placementOf, shownLinesOf } from "../../../src/review/posting/anchors.js";
import { open } from "../../git/support.js";
import type { Files } from "../../support/folders.js";
import { createRepository } from "../../support/repositories.js";

const NAMES = ["a.ts", "with space.py", "café.go", 'quo"te.rs', "tab\there", "back\\slash", "b/b", "@@ -1 +1 @@"];
/** Lines that look like parts of a diff once they have their sign. */
const TRAPS = ["++ b/a.ts", "-- a/a.ts", "@@ -1,2 +1,2 @@", "\\ No newline at end of file", "diff --git a/x b/x", ""];

const change = fc.record({
  name: fc.constantFrom(...NAMES),
  fate: fc.constantFrom("edited", "edited", "renamed", "renamed", "added", "deleted", "converted"),
  end: fc.constantFrom("\n", "\r\n"),
  endsLine: fc.boolean(),
  rows: fc.array(
    fc.record({
      edit: fc.constantFrom(...Array<string>(12).fill("keep"), "add", "remove", "change"),
      trap: fc.option(fc.constantFrom(...TRAPS), { freq: 2 }),
    }),
    { maxLength: 50, size: "max" },
  ),
});
const CHANGES = fc.sample(change, { seed: 7, numRuns: 150 });

/** All the changes in one pair of commits, so that git runs a few times and not thousands. */
function commitChanges() {
  const [before, after]: [Files, Files] = [{}, {}];
  const files = CHANGES.map(({ name, fate, end, endsLine, rows }, file) => {
    const linesOf = (side: "old" | "new") =>
      rows.flatMap(({ edit, trap }, row) => {
        if (edit === (side === "old" ? "add" : "remove")) return [];
        return edit === "change" ? `${side} ${file} ${row}` : (trap ?? `line ${row} of file ${file}`);
      });
    const text = (lines: string[], ending: string) => lines.join(ending) + (endsLine && lines.length ? ending : "");
    const [oldPath, path] = [`${file}/${name}`, `${file}/${fate === "renamed" ? "moved " : ""}${name}`];
    const [old, current] = [text(linesOf("old"), end), text(linesOf("new"), fate === "converted" ? "\r\n" : end)];
    if (fate !== "added") before[oldPath] = old;
    if (fate === "renamed" || fate === "deleted") after[oldPath] = null;
    if (fate !== "deleted") after[path] = current;
    return { path, oldPath, fate, old: old.split(/\r?\n/), lines: fate === "deleted" ? [] : current.split(/\r?\n/) };
  });
  const source = createRepository(before);
  return { source, files, head: source.commit(after) };
}

test("every anchor is a line that git's diff shows, through renames, deletions and CRLF", async () => {
  const { source, files, head } = commitChanges();
  const repository = await open(source.folder);
  await repository.pin(head);
  const shown = shownLinesOf(await repository.diffText(source.first, head));

  // The oracle reads only hunk headers, from a diff whose lines all have a sign that no header has.
  const signs = ["new=>", "old=<", "context=="].map((sign) => `--output-indicator-${sign}`);
  const sections = `\n${source.git("diff", "--find-renames", ...signs, source.first, head)}`.split("\ndiff --git ");
  const entries = await repository.diffEntries(source.first, head);
  expect(sections).toHaveLength(entries.length + 1);
  const oracle = new Map(
    entries.map(({ path, oldPath = path }, index) => {
      const headers = [...(sections[index + 1] ?? "").matchAll(/^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm)];
      const hunks = headers.map(([, start, count = 1]) => [Number(start), Number(start) + Number(count) - 1] as const);
      return [path, { oldPath, hunks }];
    }),
  );

  const seen = { placed: 0, outside: 0, renamed: 0, unchanged: 0, suggested: 0 };
  const small = fc.integer({ min: 0, max: 3 });
  const property = fc.property(
    fc.constantFrom(...files),
    fc.nat(45),
    small,
    small,
    small,
    (file, at, more, up, down) => {
      const { path, lines } = file;
      const [line, endLine] = [at + 1, at + 1 + more];
      const suggestion = { line: Math.max(1, line - up), endLine: line + down, replacement: "x", tested: false };
      const placed = placementOf({ path, line, endLine, snippet: "code", suggestion }, shown);
      const { oldPath, hunks = [] } = oracle.get(path) ?? {};
      const isInOneHunk = (from: number, to: number) => hunks.some(([first, last]) => first <= from && to <= last);
      const isShown = Array.from({ length: more + 1 }, (_, step) => line + step).some((each) =>
        isInOneHunk(each, each),
      );
      expect(placed !== undefined).toBe(isShown);
      seen[placed ? "placed" : "outside"]++;
      if (!placed) return;

      expect(placed).toMatchObject({ path, oldPath });
      expect(isInOneHunk(placed.line, placed.line) && placed.line >= line && placed.line <= endLine).toBe(true);
      if (oldPath !== path) seen.renamed++;
      if (placed.oldLine !== undefined) {
        const old = files.find((each) => each.oldPath === oldPath)?.old;
        expect(old?.[placed.oldLine - 1]).toBe(lines[placed.line - 1]);
        seen.unchanged++;
      }
      expect(placed.suggestion !== undefined).toBe(isInOneHunk(suggestion.line, suggestion.endLine));
      if (!placed.suggestion) return;
      expect(placed.suggestion.original).toEqual(lines.slice(suggestion.line - 1, suggestion.endLine));
      seen.suggested++;
    },
  );
  fc.assert(property, { seed: 7, numRuns: 4000 });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(50);
});

test("a finding about a whole file has no anchor", () => {
  const shown = shownLinesOf("--- /dev/null\n+++ b/a.ts\n@@ -0,0 +1 @@\n+code\n");
  expect(placementOf({ path: "a.ts", line: 1, endLine: 1, snippet: "code" }, shown)).toMatchObject({ line: 1 });
  expect(placementOf({ path: "a.ts", line: 1, endLine: 1, snippet: "" }, shown)).toBeUndefined();
});
