import { keyOf } from "./digest.js";
import { type JournalEntry, lastEntry } from "./journal.js";
import type { Run, WorkspaceRecord } from "./run.js";

export function pinnedBase(entries: readonly JournalEntry[]): WorkspaceRecord {
  const pinned = lastEntry(entries, "base_pinned");
  if (!pinned) throw new Error("The run has no base yet.");
  return pinned.workspace;
}

export function workspaceAt(run: Run, { ref, commit }: { ref: string; commit: string }): WorkspaceRecord {
  return { id: `ws-${keyOf(run.id, commit).slice(0, 12)}`, baseRef: ref, baseCommit: commit };
}
