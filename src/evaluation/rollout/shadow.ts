import { kindOf } from "../../codebase/ranking/file-kind.js";
import type { FileChange } from "../../domain/change.js";
import type { Diff } from "../../domain/evaluation.js";
import type { TrialResult } from "../../domain/rollout.js";
import type { ParentedCommit } from "../../ports/git.js";
import { type ChangedFile, readChange } from "../../proof/change.js";
import { type Ground, passedIn, runHiddenTests } from "../hidden-tests.js";
import { measureDiffs } from "../report/diff-measures.js";

type Likeness = NonNullable<TrialResult["person"]>;
/** Comparing two diffs needs no sandbox, which a replica that only serves may lack. */
type Base = Pick<Ground, "repository" | "base">;

/** The person's commits, oldest first, brought onto the run's base without what others merged in between. */
export async function personsTree({ repository, base }: Base, commits: readonly ParentedCommit[]): Promise<string> {
  const author = { name: "Pullwright", email: "pullwright@localhost" };
  const commit = (tree: string, parent: string) =>
    repository.commit({ tree, parent, message: "Compare", author, at: 0 });
  let tree = await repository.writeTree(base, []);
  for (const { id, parents } of commits) {
    const [parent = base] = parents;
    // With the commit's own parent as their ancestor, a merge is a cherry-pick.
    const picked = await repository.merge(await commit(tree, parent), id);
    const changes = await repository.changesBetween(tree, id);
    // Where that conflicts, the person's version of the file stands.
    const theirs = changes.filter(({ path }) => picked.conflicts.includes(path));
    tree = await repository.writeTree(picked.tree, theirs);
  }
  return tree;
}

async function diffTo({ repository, base }: Base, tree: string): Promise<Diff> {
  const files = await repository.diffEntries(base, tree);
  const testPaths = files.flatMap(({ path }) => (kindOf(path) === "test" ? path : []));
  return { files, testPaths, text: await repository.diffText(base, tree) };
}

export async function likenessTo(ground: Base, person: string, changes: readonly FileChange[]) {
  const ours = await ground.repository.writeTree(ground.base, changes);
  const { agent, person: theirs } = measureDiffs(await diffTo(ground, ours), await diffTo(ground, person));
  const { fileRecall, irrelevantFiles, similarity, changedLines } = agent;
  const personLines = theirs.changedLines ?? 0;
  return { fileRecall, irrelevantFiles, similarity, changedLines, personLines } satisfies Partial<Likeness>;
}

/** Whether `changes` pass all that the person's fix passes of its own test files. Undefined if those prove nothing. */
export async function passesTheirTests(ground: Ground, person: string, changes: readonly FileChange[]) {
  const { repository, project, base } = ground;
  const files = await readChange(repository, project, base, person);
  const tests = files.filter(({ role, after }) => role === "test" && after !== undefined).map(({ path }) => path);
  if (tests.length === 0) return undefined;
  const passing = async (work: readonly ChangedFile[]) =>
    passedIn(await runHiddenTests(ground, { tree: person, files }, tests, work));
  const wanted = [...(await passing(files))];
  const before = await passing([]);
  if (wanted.every((id) => before.has(id))) return undefined;
  if (changes.length === 0) return false;
  const ours = await passing(await readChange(repository, project, base, await repository.writeTree(base, changes)));
  return wanted.every((id) => ours.has(id));
}
