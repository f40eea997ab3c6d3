import { kindOf } from "../../codebase/ranking/file-kind.js";
import type { DiffEntry } from "../../domain/change.js";
import type { Diff } from "../../domain/evaluation.js";
import type { MeasureName } from "../../domain/evaluation-words.js";
import { pathsOf } from "../../policy/changes/change.js";
import { isLockfile } from "../../policy/changes/dependencies/lockfiles.js";
import { readerOf } from "../../policy/changes/dependencies/manifests.js";
import { mean, sum } from "../statistics/averages.js";
import { shownFiles } from "./patches.js";
import { changesPublicApi } from "./public-api.js";
import { similarityOf } from "./similarity.js";

/** One that is absent does not apply, or is unknown. Yes is 1 and no is 0. */
export type Measures = Partial<Record<MeasureName, number>>;

/** A change without its tests, documents and lockfiles, in which two good fixes may well differ. */
function coreOf({ files, testPaths, text }: Diff) {
  const tests = new Set(testPaths);
  const counts = (path: string): boolean => !tests.has(path) && kindOf(path) !== "docs" && !isLockfile(path);
  return { files: files.filter(({ path }) => counts(path)), shown: shownFiles(text, counts) };
}

function ownMeasures({ files }: Diff, core: ReturnType<typeof coreOf>): Measures {
  return {
    changedLines: sum(core.files.map(({ addedLines, removedLines }) => addedLines + removedLines)),
    changesDependencies: Number(files.some(({ path }) => isLockfile(path) || readerOf(path) !== undefined)),
    changesPublicApi: core.shown && Number(changesPublicApi(core.shown)),
  };
}

const touchedBy = (files: readonly DiffEntry[]): ((file: DiffEntry) => boolean) => {
  const paths = new Set(files.flatMap(pathsOf));
  return (file) => pathsOf(file).some((path) => paths.has(path));
};

/** An agent that changed nothing has found no file and resembles nobody, and has no size. */
export function measureDiffs(agent: Diff, person: Diff): { readonly agent: Measures; readonly person: Measures } {
  const [ours, theirs] = [coreOf(agent), coreOf(person)];
  const likeness = {
    fileRecall: mean(theirs.files.map(touchedBy(ours.files)).map(Number)),
    similarity: ours.shown && theirs.shown && similarityOf(ours.shown, theirs.shown),
  };
  const irrelevantFiles = ours.files.length - ours.files.filter(touchedBy(theirs.files)).length;
  return {
    agent: { ...likeness, ...(agent.files.length > 0 && { irrelevantFiles, ...ownMeasures(agent, ours) }) },
    person: ownMeasures(person, theirs),
  };
}
