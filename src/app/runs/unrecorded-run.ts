import { blobsOf } from "../../domain/audit.js";
import { sha256 } from "../../domain/digest.js";
import type { JournalEntry } from "../../domain/journal.js";
import { NEW_RUN } from "../../domain/progress.js";
import type { Run, RunRequest } from "../../domain/run.js";
import type { BlobStore } from "../../ports/store.js";
import type { HeldRun } from "../../ports/workflow.js";

/** The tools keep their state in a run's journal and blobs. These are in memory, and only the latest files are kept. */
export function unrecordedRun(id: string, request: RunRequest, announce: HeldRun["announce"]) {
  const lists = { acceptanceCriteria: [], allowedPaths: [], forbiddenPaths: [] };
  const ticket = { source: "user_request", title: "", body: "", ...lists } as const;
  const run: Run = { ...NEW_RUN, id, kind: "fix", ticket, request, createdAt: Date.now(), updatedAt: Date.now() };
  const entries: JournalEntry[] = [];
  const contents = new Map<string, Uint8Array>();

  function keepOnly(digests: ReadonlySet<string>): void {
    for (const digest of contents.keys()) if (!digests.has(digest)) contents.delete(digest);
  }

  const held: HeldRun = {
    run,
    entries,
    announce,
    pendingSignals: async () => [],
    async append(events) {
      for (const event of events) {
        entries.push({ ...event, seq: entries.length + 1, at: Date.now() });
        if (event.type === "checkpoint_saved") keepOnly(new Set(blobsOf(event)));
      }
    },
  };
  const blobs: BlobStore = {
    async put(content) {
      const digest = sha256(content);
      contents.set(digest, content);
      return digest;
    },
    async get(digest) {
      const content = contents.get(digest);
      if (!content) throw new Error(`The blob ${digest} is not in the latest checkpoint.`);
      return content;
    },
  };
  return { held, blobs };
}
