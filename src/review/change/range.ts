import { isErrorOfKind, PullwrightError } from "../../domain/errors.js";
import type { ReviewRequest } from "../../domain/review.js";
import type { PinnedRef, Repository } from "../../ports/git.js";

/** Brings both sides into the mirror. `base` is their merge base. */
export async function pinRange(
  repository: Repository,
  targetRef: string | undefined,
  { head, headCommit }: Pick<ReviewRequest, "head" | "headCommit">,
): Promise<{ target: PinnedRef; base: string }> {
  const target = await repository.pin(targetRef);
  if (head && !(await hasCommit(repository, headCommit))) await repository.pin(head);
  const base = await repository.mergeBase(target.commit, headCommit);
  if (base) return { target, base };
  throw new PullwrightError(
    "usage",
    `${target.ref} and ${head ?? "the working tree"} share no history.`,
    "In a shallow clone, fetch the rest with `git fetch --unshallow`.",
  );
}

async function hasCommit(repository: Repository, commit: string): Promise<boolean> {
  try {
    return (await repository.mergeBase(commit, commit)) !== undefined;
  } catch (error) {
    if (isErrorOfKind(error, "git", "usage")) return false;
    throw error;
  }
}
