import type { JournalEntry, JournalEvent } from "../domain/journal.js";
import { progressAfter } from "../domain/progress.js";
import type { Run, RunKind } from "../domain/run.js";
import { Turns } from "../domain/turns.js";
import type { Lease, Store } from "../ports/store.js";
import type { HeldRun } from "../ports/workflow.js";

export interface RunObserver {
  onEntry(runId: string, entry: JournalEntry, kind: RunKind): void;
  onAnnouncement(runId: string, text: string): void;
}

export async function holdRun(store: Store, lease: Lease, observer: RunObserver): Promise<HeldRun> {
  const stored = await store.runs.get(lease.runId);
  if (!stored) throw new Error(`Run ${lease.runId} is not stored.`);
  let run: Run = stored;
  const entries = [...(await store.journals.read(run.id))];
  // Written with the first real event, so that merely looking at a run leaves no trace.
  let preamble: JournalEntry[] =
    entries.length > 0 ? [{ type: "run_resumed", seq: entries.length + 1, at: Date.now() }] : [];
  const appends = new Turns();

  async function write(events: readonly JournalEvent[]): Promise<void> {
    if (events.length === 0) return;
    const at = Date.now();
    const firstSeq = entries.length + preamble.length + 1;
    const added = [...preamble, ...events.map((event, index) => ({ ...event, seq: firstSeq + index, at }))];
    const progress = progressAfter(run, events);
    await store.journals.append(lease, added, progress);
    preamble = [];
    entries.push(...added);
    run = { ...run, ...progress, updatedAt: at };
    for (const entry of added) observer.onEntry(run.id, entry, run.kind);
  }

  return {
    entries,
    get run() {
      return run;
    },
    append: (events) => appends.take(() => write(events)),
    pendingSignals: () => store.inbox.pending(run.id),
    announce: (text) => observer.onAnnouncement(run.id, text),
  };
}
