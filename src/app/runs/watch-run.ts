import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../../domain/run.js";
import type { RunObserver } from "../../engine/held-run.js";
import type { Services } from "../services.js";

const POLL_MS = 300;

/** Nothing more will happen until a person or a forge acts. */
export async function isAtRest({ store }: Services, runId: string): Promise<boolean> {
  if ((await store.inbox.pending(runId)).length > 0) return false;
  const status = (await store.runs.get(runId))?.status;
  return status !== "active" && status !== "deferred";
}

/** Reports what the fleet's workers do with a run, until it rests. */
export async function watchUntilRest(services: Services, run: Run, observer: RunObserver, signal: AbortSignal) {
  const { journals, fleet } = services.store;
  let seen = (await journals.read(run.id)).length;
  if (await isAtRest(services, run.id)) return;
  const waitsFor = (await fleet.workers.list()).length > 0 ? "A worker takes it from here" : "No worker is running yet";
  observer.onAnnouncement(run.id, `${waitsFor}. Ctrl-C stops only the watching`);
  for (let rests = false; !rests; ) {
    await sleep(POLL_MS);
    signal.throwIfAborted();
    rests = await isAtRest(services, run.id);
    for (const entry of await journals.read(run.id, seen)) {
      observer.onEntry(run.id, entry, run.kind);
      seen = entry.seq;
    }
  }
}
