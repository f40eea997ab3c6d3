import { DAY_MS } from "../../domain/durations.js";
import type { Place } from "../../domain/evaluation.js";
import type { ParentedCommit, Tree } from "../../ports/git.js";
import { type ChangedFile, readChange, textOf } from "../../proof/change.js";
import { sourceHunks } from "../../proof/hunks.js";
import { mainLanguage } from "../labels.js";
import { type History, smallChange } from "./candidates.js";

/** A change this young may hold a bug that nobody has met yet. */
const SETTLED_MS = 90 * DAY_MS;

export interface ReviewCase {
  readonly commit: ParentedCommit;
  readonly base: string;
  readonly files: readonly ChangedFile[];
  readonly bugs: readonly Place[];
}

const linesOf = (text = ""): string[] => text.split("\n").map((line) => line.trim());
const saysSomething = (line: string): boolean => /[\p{L}\p{N}]/u.test(line);

/** The code that a fix replaced or removed, by the commit that wrote it. A fix that only adds lines accuses nobody. */
async function blamedLines({ repository, project }: History, base: string, fix: string) {
  const blamed = new Map<string, { path: string; text: string }[]>();
  for (const file of await readChange(repository, project, base, fix)) {
    const lines = linesOf(file.before);
    // Backwards, the lines that the fix removed are the ones that are added.
    const undone = { ...file, withNewTests: file.withOldTests, onHead: file.onBase, after: file.before };
    for (const hunk of sourceHunks([undone]).filter((each) => each.addedLines > 0 && !each.isInert())) {
      for (const range of await repository.blame(base, file.path, hunk.line, hunk.line + hunk.addedLines - 1)) {
        const texts = lines.slice(range.line - 1, range.endLine).filter(saysSomething);
        const known = blamed.get(range.commit) ?? [];
        blamed.set(range.commit, [...known, ...texts.map((text) => ({ path: file.path, text }))]);
      }
    }
  }
  return blamed;
}

/** Where a change wrote these lines. */
function placesOf(files: readonly ChangedFile[], written: readonly { path: string; text: string }[]): Place[] {
  const places: Place[] = [];
  for (const file of files) {
    const texts = new Set(written.filter(({ path }) => path === file.path).map(({ text }) => text));
    const lines = linesOf(file.after);
    for (const { line: first, addedLines } of texts.size > 0 ? sourceHunks([file]) : []) {
      for (let line = first; line < first + addedLines; line++) {
        if (!texts.has(lines[line - 1] ?? "")) continue;
        const joins = places.at(-1)?.path === file.path && places.at(-1)?.endLine === line - 1;
        places.push({ path: file.path, line: (joins ? places.pop()?.line : undefined) ?? line, endLine: line });
      }
    }
  }
  return places;
}

/** The change that wrote most of what a fix had to mend. `accused` gains every change that wrote any of it. */
export async function culpritOf(
  history: History,
  commits: ReadonlyMap<string, ParentedCommit>,
  fix: { readonly base: string; readonly commit: string },
  accused: Set<string>,
): Promise<ReviewCase | undefined> {
  const blamed = [...(await blamedLines(history, fix.base, fix.commit))];
  for (const [id] of blamed) accused.add(id);
  const [id = "", written = []] = blamed.sort((first, second) => second[1].length - first[1].length)[0] ?? [];
  const found = await reviewable(history, commits.get(id));
  const bugs = found ? placesOf(found.files, written) : [];
  return found && bugs.length > 0 ? { ...found, bugs } : undefined;
}

async function reviewable(history: History, commit: ParentedCommit | undefined): Promise<ReviewCase | undefined> {
  const [base, merged] = commit?.parents ?? [];
  const files = commit && base && !merged ? await smallChange(history, base, commit.id) : undefined;
  return commit && base && files ? { commit, base, files, bugs: [] } : undefined;
}

/** Settled changes whose code, with the line on either side, still stands on the newest commit. Newest first. */
export async function* cleanChanges(
  history: History,
  commits: readonly ParentedCommit[],
  accused: ReadonlySet<string>,
): AsyncIterable<ReviewCase> {
  const [newest] = commits;
  if (!newest) return;
  const tip = await history.repository.tree(newest.id);
  for (const commit of commits) {
    if (accused.has(commit.id) || newest.at - commit.at < SETTLED_MS) continue;
    const found = await reviewable(history, commit);
    if (found && (await stillStands(found.files, tip))) yield found;
  }
}

async function stillStands(files: readonly ChangedFile[], tip: Tree): Promise<boolean> {
  let addsCode = false;
  for (const file of files.filter(({ role }) => role === "source")) {
    const content = await tip.read(file.path);
    const now = linesOf(content && textOf({ path: file.path, mode: "100644", content })).join("\n");
    const lines = linesOf(file.after);
    for (const hunk of sourceHunks([file])) {
      if (!now.includes(lines.slice(Math.max(0, hunk.line - 2), hunk.line + hunk.addedLines).join("\n"))) return false;
      addsCode ||= hunk.addedLines > 0 && mainLanguage([file.path]) !== "unknown" && !hunk.isInert();
    }
  }
  return addsCode;
}
