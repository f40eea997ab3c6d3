import { isErrorOfKind } from "../domain/errors.js";
import { type JournalEntry, type JournalEvent, lastEntry } from "../domain/journal.js";
import type { PackOf, Repository } from "../ports/git.js";
import type { BlobStore } from "../ports/store.js";

/** Stores each commit that `events` announce, so that the journal never names one that only this machine has. */
export function withStoredCommits(
  events: readonly JournalEvent[],
  repository: () => Promise<Repository>,
  blobs: BlobStore,
): Promise<JournalEvent[]> {
  return Promise.all(
    events.map(async (event) =>
      event.type === "change_committed"
        ? { ...event, pack: await blobs.put(await (await repository()).packCommit(event.commit)) }
        : event,
    ),
  );
}

function packsIn(entries: readonly JournalEntry[], blobs: BlobStore): PackOf {
  const packs = new Map<string, string>();
  for (const entry of entries) {
    if (entry.type === "change_committed" && entry.pack) packs.set(entry.commit, entry.pack);
    if (entry.type === "base_pinned" && entry.pack) packs.set(entry.workspace.baseCommit, entry.pack);
  }
  return async (commit) => {
    const digest = packs.get(commit);
    return digest === undefined ? undefined : blobs.get(digest);
  };
}

/** Brings the commits that a run goes on from into a mirror that may never have seen the run. */
export async function restoreCommits(
  repository: Repository,
  entries: readonly JournalEntry[],
  blobs: BlobStore,
): Promise<void> {
  const packOf = packsIn(entries, blobs);
  const base = lastEntry(entries, "base_pinned")?.workspace.baseCommit;
  if (base) await repository.restore(base, packOf);
  const own = [
    lastEntry(entries, "branch_pushed")?.branch.commit,
    lastEntry(entries, "change_committed")?.commit,
    lastEntry(entries, "push_intended")?.branch.commit,
  ];
  for (const commit of new Set(own.flatMap((each) => each ?? []))) {
    // One that the forge signed goes with its branch, which matters only to a step that builds on it.
    await repository.restore(commit, packOf).catch((error: unknown) => {
      if (!isErrorOfKind(error, "usage")) throw error;
    });
  }
}
