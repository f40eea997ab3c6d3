import type { FileChange, StoredChange } from "../domain/change.js";
import { sha256 } from "../domain/digest.js";
import { type JournalEntry, type JournalEvent, lastEntry } from "../domain/journal.js";
import type { BlobStore } from "../ports/store.js";

const latest = (entries: readonly JournalEntry[]): readonly StoredChange[] =>
  lastEntry(entries, "checkpoint_saved")?.changes ?? [];

/** Stores the blobs that are new, and gives the event that makes `changes` the checkpoint, unless it already is. */
export async function checkpointEvents(
  entries: readonly JournalEntry[],
  changes: readonly FileChange[],
  blobs: BlobStore,
): Promise<JournalEvent[]> {
  const before = latest(entries);
  const storedBlobs = new Set(before.flatMap((change) => ("blob" in change ? change.blob : [])));
  const after: StoredChange[] = [];
  for (const change of changes) {
    if ("deleted" in change) {
      after.push(change);
    } else {
      const blob = sha256(change.content);
      if (!storedBlobs.has(blob)) await blobs.put(change.content);
      after.push({ path: change.path, mode: change.mode, blob });
    }
  }
  return JSON.stringify(after) === JSON.stringify(before) ? [] : [{ type: "checkpoint_saved", changes: after }];
}

/** The run's files as they were after its last finished tool call. */
export function checkpointedChanges(entries: readonly JournalEntry[], blobs: BlobStore): Promise<FileChange[]> {
  return Promise.all(
    latest(entries).map(async (change) =>
      "deleted" in change ? change : { path: change.path, mode: change.mode, content: await blobs.get(change.blob) },
    ),
  );
}
