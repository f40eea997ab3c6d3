import type { JournalEntry } from "./journal.js";

/** A request that is, or may be, in a provider's batch. */
export interface OpenBatch {
  readonly model: string;
  /** Names the request at the provider, so that it can be found if its id was never recorded. */
  readonly key: string;
  readonly openedAt: number;
  readonly id?: string;
}

export function openBatchIn(entries: readonly JournalEntry[]): OpenBatch | undefined {
  let id: string | undefined;
  for (let index = entries.length - 1; index >= 0; index--) {
    const entry = entries[index] as JournalEntry;
    if (entry.type === "batch_submitted") id = entry.id;
    if (entry.type === "batch_opened") return { model: entry.model, key: entry.key, openedAt: entry.at, id };
    // Nothing else of the conversation is recorded while a batch is open.
    if (entry.type === "batch_closed" || entry.type === "model_requested") break;
  }
  return undefined;
}

const LOOK_MS = { least: 15_000, most: 300_000 };

/** When to ask after an open batch next: the longer it has taken, the less often. */
export function nextBatchLook(entries: readonly JournalEntry[], now = Date.now()): number | undefined {
  const batch = openBatchIn(entries);
  return batch && now + Math.min(LOOK_MS.most, Math.max(LOOK_MS.least, Math.round((now - batch.openedAt) / 10)));
}
