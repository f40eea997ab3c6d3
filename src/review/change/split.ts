import type { DiffEntry } from "../../domain/change.js";
import type { LeftOut, SplitPart } from "../../domain/review.js";
import { oneLine } from "../../domain/text.js";
import { isTestOrDocs } from "../../policy/changes/sensitive.js";
import { groupBy } from "../../proof/reading/multiset.js";

/** Changed lines that one person still reads with care. */
const REVIEWABLE_LINES = 800;
const MOST_PARTS = 8;

const linesIn = (files: readonly DiffEntry[]): number =>
  files.reduce((sum, file) => sum + file.addedLines + file.removedLines, 0);

function worthReading(files: readonly DiffEntry[], leftOut: readonly LeftOut[]): DiffEntry[] {
  const unread = new Set(leftOut.flatMap(({ path, reason }) => (reason === "budget" ? [] : path)));
  return files.filter(({ path }) => !unread.has(path));
}

export const isTooLarge = (files: readonly DiffEntry[], leftOut: readonly LeftOut[]): boolean =>
  linesIn(worthReading(files, leftOut)) > REVIEWABLE_LINES;

/** A split with no model: by the outermost folders that tell the files apart. A test goes with its subject's folder. */
export function splitByFolder(all: readonly DiffEntry[], leftOut: readonly LeftOut[]): SplitPart[] {
  const files = worthReading(all, leftOut);
  // A lockfile, a bundle or a folder of tests is no pull request of its own, unless there are only tests.
  const isSource = ({ path }: DiffEntry) => !isTestOrDocs(path);
  const hasSource = files.some(isSource);
  const partsOf = (path: string) =>
    path.split("/").filter((name) => !/^(src|lib|main|tests?|__tests__|spec)$/.test(name));
  const deepest = files.reduce((most, { path }) => Math.max(most, partsOf(path).length), 0);
  for (let depth = 1; depth <= deepest; depth++) {
    const groups = [
      ...groupBy(files, ({ path }) =>
        partsOf(path)
          .slice(0, depth)
          .join("/")
          .replace(/\.[^/]*$/, ""),
      ),
    ].filter(([, group]) => !hasSource || group.some(isSource));
    if (groups.length < 2) continue;
    const largestFirst = groups.sort(([, first], [, second]) => linesIn(second) - linesIn(first));
    const parts = largestFirst.map(([name, group]) => ({
      title: name || "Settings",
      paths: group.map(({ path }) => path),
    }));
    return completed(parts, all);
  }
  return [];
}

/** Parts that name each changed file once, and no other. */
export function completed(parts: readonly SplitPart[], files: readonly DiffEntry[]): SplitPart[] {
  const left = new Set(files.map(({ path }) => path));
  const kept = parts
    .slice(0, MOST_PARTS)
    .map(({ title, paths }) => ({ title: oneLine(title, 100), paths: paths.filter((path) => left.delete(path)) }))
    .filter(({ paths }) => paths.length > 0);
  return left.size > 0 ? [...kept, { title: "The rest", paths: [...left] }] : kept;
}
