import { isErrorOfKind, PullwrightError } from "../../domain/errors.js";
import type { ReviewRequest } from "../../domain/review.js";
import type { RunRequest } from "../../domain/run.js";
import { head, oneLine, plural } from "../../domain/text.js";
import type { Ticket } from "../../domain/ticket.js";
import type { PinnedRef, Repository } from "../../ports/git.js";
import { pinRange } from "../../review/change/range.js";
import { withRepository } from "../repositories/with-repository.js";
import type { Services } from "../services.js";
import type { ReviewOrder } from "./start.js";

const USUAL_TARGETS = ["origin/HEAD", "main", "master", "origin/main", "origin/master"];
const LONGEST_DESCRIPTION = 20_000;

interface LocalReviewWish
  extends Pick<RunRequest, "repo" | "base" | "model" | "budgetUsd" | "requestedBy">,
    Pick<ReviewRequest, "head" | "trust" | "execute"> {
  readonly again: boolean;
}

/** With no `head`, the working tree as it is. With no `base`, all that the default branch lacks. */
export function localReviewOrder(services: Services, wish: LocalReviewWish): Promise<ReviewOrder> {
  const { head: headRef, trust, execute, again, ...request } = wish;
  return withRepository(services, wish.repo, async (repository) => {
    const tip = await repository.pin(headRef);
    const headCommit = headRef === undefined ? await withUncommitted(repository, tip.commit) : tip.commit;
    const pack =
      headCommit === tip.commit ? undefined : await services.store.blobs.put(await repository.packCommit(headCommit));
    const review = { head: headRef, headCommit, pack, trust, execute };
    const target = wish.base ?? (await usualTarget(repository))?.ref;
    // HEAD against itself would pass for a change with no faults.
    if (target === undefined && headRef === undefined && pack === undefined) {
      const cause = `Nothing is uncommitted, and there is no default branch to compare ${tip.ref} with.`;
      throw new PullwrightError("usage", cause, "Name what the change would be merged into with --base.");
    }
    const { base } = await pinRange(repository, target, review);
    const messages = (await repository.log(base, tip.commit)).map(({ message }) => message.trim()).reverse();
    const ticket = ticketOf(messages, tip, headCommit !== tip.commit);
    return { ticket, again, request: { ...request, base: target, review } };
  });
}

/** The same files give the same commit, so that the same command finds its review again. */
async function withUncommitted(repository: Repository, parent: string): Promise<string> {
  const changes = (await repository.workingTree?.uncommittedChanges()) ?? [];
  if (changes.length === 0) return parent;
  return repository.commit({
    tree: await repository.writeTree(parent, changes),
    parent,
    message: "Uncommitted changes\n",
    author: { name: "Pullwright", email: "pullwright@localhost" },
    at: (await (await repository.tree(parent)).committedAt?.()) ?? 0,
  });
}

async function usualTarget(repository: Repository): Promise<PinnedRef | undefined> {
  // Elsewhere HEAD is the default branch itself.
  for (const ref of repository.workingTree ? USUAL_TARGETS : []) {
    try {
      return await repository.pin(ref);
    } catch (error) {
      if (!isErrorOfKind(error, "usage")) throw error;
    }
  }
  return undefined;
}

/** The commits' messages stand in for a pull request's description. */
function ticketOf(messages: readonly string[], tip: PinnedRef, isDirty: boolean): Ticket {
  const [subject = "", ...rest] = messages[0]?.split("\n") ?? [];
  const isSingle = messages.length === 1 && !isDirty && subject !== "";
  const parts = [
    ...(messages.length > 0 ? [plural(messages.length, "commit")] : []),
    ...(isDirty ? ["uncommitted changes"] : []),
  ];
  return {
    source: "pr_review",
    title: oneLine(isSingle ? subject : `${tip.ref}: ${parts.join(" and ") || "no change"}`, 200),
    body: head((isSingle ? rest.join("\n") : messages.join("\n\n")).trim(), LONGEST_DESCRIPTION),
    acceptanceCriteria: [],
    allowedPaths: [],
    forbiddenPaths: [],
  };
}
