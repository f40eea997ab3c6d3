import type { JournalEvent } from "../../../src/domain/journal.js";
import { holdRun } from "../../../src/engine/held-run.js";
import type { Lease, NewRun, Store } from "../../../src/ports/store.js";
import { onForge } from "../../support/history.js";
import { newRun } from "../../support/runs.js";
import { SILENT } from "../../support/scripted-workflow.js";

/** An empty store, and the same as two more processes see it. */
export type Open = () => Promise<readonly [Store, Store, Store]>;

export const MINUTE = 60_000;
export const alive = () => false;
export const RETRY = { type: "retry", by: "someone" } as const;
export const warning = (seq: number) => ({ type: "warning_raised", text: `warning ${seq}`, seq, at: seq }) as const;
export const range = (length: number) => Array.from({ length }, (_, index) => index);

export const servedRun = (id: string, path = "acme/shop"): NewRun => ({
  ...newRun(id),
  request: { ...onForge(path), tracked: { tracker: "work", id: `${path}#1` } } as NewRun["request"],
});

export async function leased(store: Store, run = newRun("a1"), ttlMs = MINUTE): Promise<Lease> {
  await store.runs.create(run);
  return (await store.leases.acquire(run.id, "first", ttlMs, alive)) as Lease;
}

/** Creates the run if need be, makes one append for each list of events, and lets go. */
export async function live(store: Store, run: NewRun, ...appends: (readonly JournalEvent[])[]): Promise<void> {
  const lease = await leased(store, run);
  const held = await holdRun(store, lease, SILENT);
  for (const events of appends) await held.append(events);
  await store.leases.release(lease);
}

/** Starts `count` calls at once, spread over the processes. */
export const racing = <Result>(
  stores: readonly Store[],
  count: number,
  call: (store: Store, index: number) => Promise<Result>,
) => Promise.all(range(count).map((index) => call(stores[index % stores.length] as Store, index)));
