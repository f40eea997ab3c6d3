import { once } from "node:events";
import { startCacheUpkeep } from "../../app/caches/upkeep.js";
import { requireFleet, startWorker, type WorkerPlaces } from "../../app/service/worker.js";
import { serveWorkerStatus } from "../../app/service/worker-status.js";
import type { Services } from "../../app/services.js";
import { checkBeforeServing } from "../../app/setup/doctor.js";
import { type Log, observing } from "../../app/telemetry/observer.js";
import { PullwrightError } from "../../domain/errors.js";
import { plural } from "../../domain/text.js";
import type { FleetWorker } from "../../engine/fleet/worker.js";
import { INFO, type LongRunningOptions, runLong } from "../long-running.js";
import { print, printJson } from "../terminal.js";

type WorkerOptions = LongRunningOptions & Partial<WorkerPlaces>;

export function worker(options: WorkerOptions): Promise<void> {
  if (options.concurrentRuns === 0 && options.concurrentReviews === 0) {
    throw new PullwrightError(
      "usage",
      "This worker would take neither fixes nor reviews.",
      "Give one of them a place.",
    );
  }
  if (options.host !== undefined && options.port === undefined) {
    throw new PullwrightError("usage", "A worker listens only if it is given a port.", "Add --port to --host.");
  }
  return runLong(options, {
    name: "The worker",
    check(services) {
      requireFleet(services);
      return checkBeforeServing(services, "worker");
    },
    runUntil: (stopped, services, log) => workUntil(stopped, services, log, options),
  });
}

async function workUntil(stopped: AbortSignal, services: Services, log: Log, options: WorkerOptions): Promise<void> {
  const { host, port, concurrentRuns, concurrentReviews } = options;
  const stopping = once(stopped, "abort");
  const observer = await observing(services, { onEntry() {}, onAnnouncement() {} }, log);
  const metrics = await services.telemetry.metrics();
  const status = port === undefined ? undefined : await serveWorkerStatus({ host: host || "127.0.0.1", port }, metrics);
  try {
    const joining = await startWorker(services, { observer, log, concurrentRuns, concurrentReviews });
    const upkeep = startCacheUpkeep(services, { warm: true, log });
    await Promise.race([joining.joined, stopping]);
    if (!stopped.aborted) announce(joining, status?.url, options);
    await stopping;
    log("Stopping. Unfinished runs go on with other workers.", INFO);
    await Promise.all([joining.stop(), upkeep.stop()]);
    log("Stopped.", INFO);
  } finally {
    await status?.stop();
  }
}

function announce({ record }: FleetWorker, url: string | undefined, { json }: WorkerOptions): void {
  const { id, runs, reviews } = record;
  if (json) printJson({ worker: id, concurrentRuns: runs, concurrentReviews: reviews, url });
  else {
    print(`Worker ${id} has joined, for ${plural(runs, "run")} and ${plural(reviews, "review")} at once.`);
    if (url) print(`Metrics: ${url}/metrics`);
  }
}
