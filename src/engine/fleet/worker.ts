import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { ownVersion } from "../../config/version.js";
import { explain } from "../../domain/errors.js";
import type { WorkerRecord } from "../../ports/fleet.js";
import { startPump } from "../pump.js";
import { LOOKS_AT_ONCE } from "../queue.js";
import type { TemporalAccess } from "../temporal/access.js";
import { loadWorker } from "../temporal/packages.js";
import { startTurnTaker, type TurnTakerParts } from "./turn-taker.js";

/** Enough for several forges, of which one hangs. */
const LOOK_SLOTS = 4 * LOOKS_AT_ONCE;

export interface FleetWorkerParts extends TurnTakerParts {
  readonly access: TemporalAccess;
}

export interface FleetWorker {
  readonly record: WorkerRecord;
  /** Resolves once it takes turns, which waits for Temporal. */
  readonly joined: Promise<void>;
  /** Takes nothing new, lets steps in flight finish for a bounded time, and leaves their runs to other workers. */
  stop(): Promise<void>;
}

export async function joinFleet(parts: FleetWorkerParts): Promise<FleetWorker> {
  const { access, settings, leaseMs, log } = parts;
  const { workers } = parts.store.fleet;
  const { poll, readWorkflowBundle } = await loadWorker();
  const bundle = await readWorkflowBundle();
  const id = `${hostname()}-${randomBytes(3).toString("hex")}`;
  const record = { id, version: ownVersion(), runs: settings.concurrentRuns, reviews: settings.concurrentReviews };
  const slots = { fixes: record.runs, reviews: record.reviews, looks: LOOK_SLOTS };
  const complain = (error: unknown): void => log(`This worker could not report to the fleet: ${explain(error)}`);
  const stop = new AbortController();
  const { advance, drain } = startTurnTaker(parts);
  let isPolling = false;
  let onJoined = (): void => {};
  const joined = new Promise<void>((resolve) => {
    onJoined = resolve;
  });

  async function report(): Promise<void> {
    if (!isPolling) return;
    await workers.report(record, leaseMs);
    onJoined();
  }
  const reporting = startPump(leaseMs / 6, report, complain);
  const onPolling = (now: boolean): void => {
    isPolling = now;
    reporting.nudge();
  };
  const polling = poll(
    { access, identity: id, slots, leaseMs, advance, stopping: stop.signal, onPolling, log },
    bundle,
  );

  return {
    record,
    joined,
    async stop() {
      stop.abort();
      const left = reporting.stop().then(() => workers.leave(id));
      await Promise.all([drain(), left.catch(complain), polling]);
    },
  };
}
