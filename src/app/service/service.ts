import { setTimeout as sleep } from "node:timers/promises";
import { installationSettings } from "../../config/settings-files.js";
import type { Run } from "../../domain/run.js";
import type { RunObserver } from "../../engine/held-run.js";
import type { QueueHealth } from "../../engine/queue.js";
import type { SchedulerParts } from "../../engine/scheduler.js";
import type { Delivery } from "../../ports/webhook.js";
import { composeNotifiers } from "../compose/notifiers.js";
import { driveRun } from "../runs/drive-run.js";
import { fencedNotifier, fencedServices } from "../runs/fencing.js";
import type { FixOrder } from "../runs/start-fix.js";
import type { Services } from "../services.js";
import { startEngine } from "./engines.js";
import { startErrands } from "./errands.js";
import { type Acceptance, createIngress } from "./ingress.js";
import { type PollFailure, pollFailures } from "./poll-failures.js";
import { submitRun } from "./submit.js";
import { troubleLog } from "./troubles.js";

/** How soon a job is noticed that falls due by the clock, or that another process has asked for. */
const TICK_MS = 500;

export interface ServiceOptions {
  readonly observer: RunObserver;
  /** Is given one redacted message for each failure that is tried again. */
  log(text: string): void;
  /** Default: the fix workflow, in this process. */
  readonly drive?: SchedulerParts["drive"];
}

export interface ServiceHealth extends QueueHealth {
  readonly pollFailures: readonly PollFailure[];
}

export interface Service {
  /** Resolves once the delivery is on disk. The work that it asks for comes after. */
  accept(connectionName: string, delivery: Delivery): Promise<Acceptance>;
  submit(order: FixOrder): Promise<Run>;
  /** Has the run looked at now, as after a signal was posted. */
  wake(runId: string): Promise<void>;
  health(): Promise<ServiceHealth>;
  /** Takes nothing new, lets steps in flight finish for a bounded time, and releases every lease. */
  stop(): Promise<void>;
}

/** Watches the trackers, drives the queue and reports, until it is stopped. It goes on from whatever the store holds. */
export async function startService(services: Services, options: ServiceOptions): Promise<Service> {
  const { store, connections, redactor } = services;
  const installation = installationSettings(services.operator);
  const settings = installation.service;
  const notifiers = composeNotifiers(settings.notifications, services.host.variables);
  // A missing token stops the start. A service that is down does not.
  await Promise.all(connections.trackerNames.map((name) => connections.tracker(name)));

  const redact = (text: string): string => redactor.text(text);
  const log = troubleLog(services, options.log);
  const tickMs = Math.min(TICK_MS, settings.retrySeconds * 1000);
  const selfIds = new Map<string, string>();
  const nudge = (): void => {
    for (const each of [scheduler, ...runners]) each.nudge();
  };
  const observer: RunObserver = {
    onEntry(runId, entry, kind) {
      if (entry.type.startsWith("run_") || entry.type === "approval_requested") nudge();
      options.observer.onEntry(runId, entry, kind);
    },
    onAnnouncement: (runId, text) => options.observer.onAnnouncement(runId, text),
  };
  const drive = options.drive ?? ((runId, how) => driveRun(services, runId, { ...how, overrides: {} }));
  const engine = await startEngine(services, { settings, observer, tickMs, drive, redact, log });
  const { scheduler, duties, outages } = engine;
  const { runners, timers } = startErrands({
    services: fencedServices(services, duties.confirm),
    notifiers: notifiers.map((notifier) => fencedNotifier(notifier, duties.confirm)),
    installation,
    duties,
    outages,
    selfIds,
    tickMs,
    onDone: nudge,
    log,
  });
  const ingress = createIngress({ store, connections, selfIds, onStored: nudge });

  return {
    accept: ingress.accept,

    async submit(order) {
      const run = await submitRun(services, order);
      nudge();
      return run;
    },

    async wake(runId) {
      await store.agenda.wake(runId);
      nudge();
    },

    health: async () => ({ ...(await scheduler.health()), pollFailures: await pollFailures(services) }),

    async stop() {
      // An errand that is left behind on a hanging request stays on the agenda for the next start.
      const errands = Promise.all([...timers, ...runners].map((pump) => pump.stop()));
      const patience = sleep(settings.shutdownSeconds * 1000, undefined, { ref: false });
      await Promise.all([scheduler.stop(), Promise.race([errands, patience])]);
      await Promise.all([ingress.drain(), engine.close()]);
    },
  };
}
