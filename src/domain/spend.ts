import type { JournalEntry } from "./journal.js";

export interface Spend {
  readonly usd: number;
  /** Requests to a model. */
  readonly steps: number;
  /** Time during which a process was working on the run. */
  readonly activeMs: number;
}

/** The working time that led up to an entry. */
export function activeMsBefore(entry: JournalEntry, previousAt = entry.at): number {
  return entry.type === "run_resumed" || entry.type === "batch_closed" ? 0 : Math.max(0, entry.at - previousAt);
}

/** Adds up a journal entry by entry. */
export class SpendMeter implements Spend {
  usd = 0;
  steps = 0;
  activeMs = 0;
  #previousAt: number | undefined;

  add(entry: JournalEntry): void {
    if (entry.type === "model_charged") this.usd += entry.charge.costUsd;
    if (entry.type === "model_requested") this.steps++;
    this.activeMs += activeMsBefore(entry, this.#previousAt);
    this.#previousAt = entry.at;
  }
}

/** What a run has used. It comes from the journal alone, so a restart forgets none of it. */
export function spendOf(entries: readonly JournalEntry[]): Spend {
  const meter = new SpendMeter();
  for (const entry of entries) meter.add(entry);
  return { usd: meter.usd, steps: meter.steps, activeMs: meter.activeMs };
}
