import type { AuditNote, ChainHead } from "../../domain/audit.js";
import { DAY_MS } from "../../domain/durations.js";
import type { JournalEntry } from "../../domain/journal.js";
import type { Run } from "../../domain/run.js";
import type { Store } from "../../ports/store.js";
import { notesOf } from "../audit/paging.js";
import { openNote } from "../service/notes.js";

/** Neither a new receiver nor one that was long down is flooded with the past. */
const FRESH_MS = DAY_MS;

/** A run that has ended, or waits for a person or its pull request. */
export interface Rest {
  readonly run: Run;
  /** Its journal up to that moment. */
  readonly entries: readonly JournalEntry[];
}

/** Hands over each rest that `reader` has not had, oldest first. If `handle` throws, that rest comes again. */
export async function forEachNewRest(
  store: Store,
  reader: "traces" | "alerts",
  handle: (rest: Rest) => Promise<void>,
): Promise<void> {
  const cursor = await openNote(store, "rests", reader);
  const head = await store.audit.head();
  for await (const { seq, at, text } of notesOf(store.audit, head.seq, cursor.value.seq)) {
    const { action, target, detail } = JSON.parse(text) as Omit<AuditNote, "detail"> & { detail: ChainHead };
    const run = action === "run.sealed" && at > Date.now() - FRESH_MS ? await store.runs.get(target) : undefined;
    if (!run) continue;
    await handle({ run, entries: (await store.journals.read(run.id)).slice(0, detail.seq) });
    await cursor.update({ seq });
  }
  await cursor.update({ seq: head.seq });
}
