import type { DiffEntry } from "../../domain/change.js";
import { PullwrightError } from "../../domain/errors.js";
import { lastEntry } from "../../domain/journal.js";
import type { Run } from "../../domain/run.js";
import { checkpointedChanges } from "../../fix/checkpoints.js";
import { restoreCommits } from "../../fix/stored-commits.js";
import type { Repository } from "../../ports/git.js";
import { restoreReviewed } from "../../review/change/restore.js";
import { withRepository } from "../repositories/with-repository.js";
import type { Services } from "../services.js";

export interface RunChange {
  readonly files: readonly DiffEntry[];
  readonly diff: string;
}

/** What the run has changed so far, whether or not it was published. */
export function changeOf(services: Services, run: Run): Promise<RunChange> {
  return withRepository(services, run.request, async (repository) => {
    const range = await rangeOf(services, run, repository);
    if (!range) return { files: [], diff: "" };
    return { files: await repository.diffEntries(...range), diff: await repository.diffText(...range) };
  });
}

/** Takes the run's change into the working tree of its repository, and names the files that it had to change. */
export function applyChange(services: Services, run: Run): Promise<readonly DiffEntry[]> {
  if (run.kind === "review") throw new PullwrightError("usage", `Run ${run.id} is a review, which changes nothing.`);
  return withRepository(services, run.request, async (repository) => {
    if (!repository.workingTree) {
      const cure = `In a checkout, run: pullwright runs diff ${run.id} | git apply`;
      throw new PullwrightError("usage", `${repository.location} has no working tree.`, cure);
    }
    const range = await rangeOf(services, run, repository);
    if (!range) throw new PullwrightError("usage", `Run ${run.id} has changed nothing, so there is nothing to apply.`);
    const [base, tree] = range;
    // A person may have applied the change before they asked for a revision.
    const tip = lastEntry(await services.store.journals.read(run.id), "change_committed")?.commit;
    const earlier = tip ? (await repository.log(base, tip)).map(({ id }) => id) : [];
    return repository.diffEntries(await repository.workingTree.apply(base, tree, earlier), tree);
  });
}

async function rangeOf({ store }: Services, run: Run, repository: Repository): Promise<[string, string] | undefined> {
  const entries = await store.journals.read(run.id);
  const base = lastEntry(entries, "base_pinned")?.workspace.baseCommit;
  const { review } = run.request;
  if (review) {
    await restoreReviewed(repository, review, entries, store.blobs);
    return base ? [base, review.headCommit] : undefined;
  }
  const changes = await checkpointedChanges(entries, store.blobs);
  if (!base || changes.length === 0) return undefined;
  await restoreCommits(repository, entries, store.blobs);
  return [base, await repository.writeTree(base, changes)];
}
