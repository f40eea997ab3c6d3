import { isErrorOfKind } from "../../domain/errors.js";
import { type JournalEntry, lastEntry } from "../../domain/journal.js";
import type { ReviewRequest } from "../../domain/review.js";
import type { Repository } from "../../ports/git.js";
import type { BlobStore } from "../../ports/store.js";

/** Brings the commits that a review goes on from into a mirror that may never have seen the review. */
export async function restoreReviewed(
  repository: Repository,
  { head, headCommit, pack }: ReviewRequest,
  entries: readonly JournalEntry[],
  blobs: BlobStore,
): Promise<void> {
  if (pack)
    await repository.restore(headCommit, async (commit) => (commit === headCommit ? blobs.get(pack) : undefined));
  const target = lastEntry(entries, "target_pinned")?.commit;
  if (!target) return;
  await repository.restore(target);
  // Not every server gives a pull request's commit by its id.
  if (!(await canRestore(repository, headCommit))) await repository.pin(head ?? headCommit);
  const since = lastEntry(entries, "review_scoped")?.since;
  if (since) await canRestore(repository, since);
}

/** False for a commit that its source no longer gives, as after a forced push. */
export async function canRestore(repository: Repository, commit: string): Promise<boolean> {
  try {
    await repository.restore(commit);
    return true;
  } catch (error) {
    if (isErrorOfKind(error, "git", "usage")) return false;
    throw error;
  }
}
