import { type JournalEvent, lastEntry } from "../../domain/journal.js";
import { workspaceAt } from "../../domain/pinned-base.js";
import { plural } from "../../domain/text.js";
import { summarisePolicy } from "../../policy/summary.js";
import type { PinnedRef, Repository } from "../../ports/git.js";
import { refusal } from "../admission.js";
import { authorOf } from "../commit.js";
import type { FixContext } from "../context.js";

/** One step pins the base, from which settings and commands are read. The next judges the ticket against it. */
export async function admit(context: FixContext, signal: AbortSignal): Promise<JournalEvent[]> {
  const { entries } = context.held;
  const isPinned = (lastEntry(entries, "base_pinned")?.seq ?? 0) > (lastEntry(entries, "stage_entered")?.seq ?? 0);
  if (!isPinned) return pinBase(context);
  // In a large working tree git takes a while, which judging the ticket need not wait for.
  const [warnings, refused] = await Promise.all([dirtyWarning(context), refusal(context, signal)]);
  return [...warnings, ...(refused ?? [{ type: "stage_entered", stage: "prepare" } as const])];
}

export async function pinBase(context: FixContext): Promise<JournalEvent[]> {
  const { request } = context.held.run;
  const repository = await context.repository();
  const pinned = await repository.pin(request.base);
  const baseCommit = request.includeUncommitted ? await withUncommitted(repository, pinned) : pinned.commit;
  // Wrong settings must stop the run before it is tied to the commit that holds them.
  const { policy } = await context.parts.settingsFor(context.held.run, await repository.tree(baseCommit));
  const workspace = workspaceAt(context.held.run, { ...pinned, commit: baseCommit });
  const pack =
    baseCommit === pinned.commit ? undefined : await context.parts.blobs.put(await repository.packCommit(baseCommit));
  return [
    { type: "base_pinned", workspace, pack },
    { type: "policy_applied", summary: summarisePolicy(policy, context.held.run.ticket) },
  ];
}

async function dirtyWarning(context: FixContext): Promise<JournalEvent[]> {
  const { includeUncommitted, base } = context.held.run.request;
  if (includeUncommitted || base) return [];
  const { workingTree } = await context.repository();
  // A run does not need the working tree, so one that git cannot read is no reason to stop.
  const dirty = (await workingTree?.dirtyPaths().catch(() => [])) ?? [];
  if (dirty.length === 0) return [];
  const text =
    `The working tree has uncommitted changes in ${plural(dirty.length, "file")}, which this run does not see. ` +
    "To include them, pass --include-uncommitted.";
  return [{ type: "warning_raised", text }];
}

/** The user's changes become a commit of their own, so that the proof is about the agent's change alone. */
async function withUncommitted(repository: Repository, { commit }: PinnedRef): Promise<string> {
  const changes = (await repository.workingTree?.uncommittedChanges()) ?? [];
  if (changes.length === 0) return commit;
  return repository.commit({
    tree: await repository.writeTree(commit, changes),
    parent: commit,
    message: "Take in uncommitted changes\n\nThey were in the working tree when the run started.\n",
    author: await authorOf(repository),
    at: Date.now(),
  });
}
