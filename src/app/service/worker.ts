import type { ServiceSettings } from "../../config/service-settings.js";
import { installationSettings } from "../../config/settings-files.js";
import { PullwrightError } from "../../domain/errors.js";
import { type FleetWorker, joinFleet } from "../../engine/fleet/worker.js";
import { Outages } from "../../engine/outages.js";
import { isFleet, leaseMsOf, temporalAccess } from "../fleet-mode.js";
import { driveRun } from "../runs/drive-run.js";
import type { Services } from "../services.js";
import { reportingRateLimits } from "./rate-limits.js";
import type { ServiceOptions } from "./service.js";
import { troubleLog } from "./troubles.js";

export type WorkerPlaces = Pick<ServiceSettings, "concurrentRuns" | "concurrentReviews">;

export function requireFleet(services: Services): void {
  if (isFleet(services)) return;
  throw new PullwrightError(
    "config",
    "A worker joins a fleet, and the settings name none.",
    "Set fleet.postgres.url and fleet.temporal.address, or PULLWRIGHT_POSTGRES_URL and PULLWRIGHT_TEMPORAL_ADDRESS. " +
      "On one machine, `pullwright serve` needs no worker.",
  );
}

/** Works on the runs that `serve` gives turns to, until it is stopped. */
export async function startWorker(
  services: Services,
  options: ServiceOptions & Partial<WorkerPlaces>,
): Promise<FleetWorker> {
  const { store } = services;
  const { service } = installationSettings(services.operator);
  const { concurrentRuns = service.concurrentRuns, concurrentReviews = service.concurrentReviews } = options;
  const outages = new Outages(service.retrySeconds * 1000, store.fleet.outages);
  const reporting: Services = {
    ...services,
    connectionsFor: (asker) => reportingRateLimits(services.connectionsFor(asker), outages),
  };
  return joinFleet({
    store,
    outages,
    settings: { ...service, concurrentRuns, concurrentReviews },
    access: await temporalAccess(services),
    leaseMs: leaseMsOf(services),
    observer: options.observer,
    drive: options.drive ?? ((runId, how) => driveRun(reporting, runId, { ...how, overrides: {} })),
    redact: services.redactor.text,
    log: troubleLog(services, options.log),
  });
}
