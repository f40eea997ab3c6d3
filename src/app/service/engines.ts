import { explain } from "../../domain/errors.js";
import { type Duties, soleDuties, startDuties } from "../../engine/duties.js";
import { startDispatcher } from "../../engine/fleet/dispatcher.js";
import { Outages } from "../../engine/outages.js";
import { startPump } from "../../engine/pump.js";
import type { Scheduler } from "../../engine/queue.js";
import { type SchedulerParts, startScheduler } from "../../engine/scheduler.js";
import { isFleet, leaseMsOf, openTemporal } from "../fleet-mode.js";
import type { Services } from "../services.js";

/** No worker can nudge the dispatcher, so a place that falls free stays empty for up to this long. */
const DISPATCH_MS = 200;

/** What differs between a service that drives its own runs and a replica in a fleet. */
export interface Engine {
  readonly scheduler: Scheduler;
  readonly duties: Duties;
  readonly outages: Outages;
  /** After the scheduler, and whatever has duties, has stopped. */
  close(): Promise<void>;
}

export async function startEngine(
  services: Services,
  given: Omit<SchedulerParts, "store" | "outages">,
): Promise<Engine> {
  const { store } = services;
  const { settings, tickMs, log } = given;
  const outages = new Outages(settings.retrySeconds * 1000, isFleet(services) ? store.fleet.outages : undefined);
  const parts = { ...given, store, outages };
  if (!isFleet(services)) return { scheduler: startScheduler(parts), duties: soleDuties(), outages, async close() {} };

  const temporal = await openTemporal(services);
  const leaseMs = leaseMsOf(services);
  const duties = startDuties(store.fleet.claims, leaseMs, log);
  const listening = startPump(
    tickMs,
    () => outages.refresh(),
    (error) => log(explain(error)),
  );
  return {
    scheduler: startDispatcher({ ...parts, tickMs: DISPATCH_MS, duties, leaseMs, call: temporal.call }),
    duties,
    outages,
    async close() {
      await Promise.all([listening.stop(), duties.stop(), temporal.close()]);
    },
  };
}
