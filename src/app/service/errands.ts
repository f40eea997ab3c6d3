import { explain } from "../../domain/errors.js";
import { RemoteError } from "../../domain/remote-error.js";
import { type JobRunnerParts, startJobRunner } from "../../engine/job-runner.js";
import { Outages } from "../../engine/outages.js";
import { type Pump, startPump } from "../../engine/pump.js";
import type { JobName } from "../../ports/agenda.js";
import type { Notifier } from "../../ports/notifier.js";
import { applyRetention } from "../audit/retention.js";
import type { Services } from "../services.js";
import { sendAlerts } from "../telemetry/alerts.js";
import { sendTraces } from "../telemetry/traces.js";
import { followHint } from "./hints.js";
import { notify } from "./notifications.js";
import { createPoller } from "./poller.js";
import { reviewErrands } from "./reviews/errands.js";
import { reportTicket } from "./status-comment.js";
import { hearPullRequest } from "./steering.js";
import type { Installation } from "./ticket-case.js";
import { lookAtTicket } from "./ticket-watch.js";

const HOUR_MS = 3_600_000;
/** No service redelivers later than this. */
const DELIVERIES_KEPT_MS = 96 * HOUR_MS;

interface ErrandParts extends Pick<JobRunnerParts, "tickMs" | "onDone" | "log"> {
  readonly services: Services;
  readonly installation: Installation;
  readonly notifiers: readonly Notifier[];
  /** Filled in as each connection first answers. */
  readonly selfIds: Map<string, string>;
}

/** Starts all that the service does besides driving runs. `runners` work through the agenda; `timers` keep their own time. */
export function startErrands(parts: ErrandParts): { runners: Pump[]; timers: Pump[] } {
  const { services, installation, notifiers, log } = parts;
  const { store, connections } = services;
  const retryMs = installation.service.retrySeconds * 1000;
  const outages = new Outages(retryMs);
  const runner = (kind: JobName["kind"], lane: string, handle: JobRunnerParts["handle"]): Pump =>
    startJobRunner({ ...parts, agenda: store.agenda, outages, retryMs, kind, lane, handle });
  const once = (done: Promise<void>): Promise<undefined> => done.then(() => undefined);

  const reviewers = connections.forgeNames.map((name) => ({ name, ...reviewErrands(services, installation, name) }));
  const runners = [
    ...connections.trackerNames.flatMap((name) => [
      runner("ticket", name, (id) => lookAtTicket(services, installation, name, id)),
      runner("status", name, (id) => once(reportTicket(services, name, id))),
    ]),
    ...reviewers.flatMap(({ name, ...reviews }) => [
      runner("hint", name, (key) => once(followHint(store, name, key).then(() => reviews.followHint(key)))),
      runner("review", name, (key) => once(reviews.look(key))),
      runner("lessons", name, (path) => once(reviews.learn(path))),
      runner("commands", name, (runId) => once(hearPullRequest(services, runId))),
    ]),
    runner("notify", "", (runId) => once(notify(services, notifiers, runId))),
  ];
  const pruning = startPump(
    HOUR_MS,
    async () => {
      await store.deliveries.forgetBefore(Date.now() - DELIVERIES_KEPT_MS);
      await applyRetention(services);
    },
    (error) => log(`Old deliveries and runs could not be removed: ${explain(error)}`),
  );
  const reporting = [
    () => sendTraces(services),
    () => sendAlerts(services, notifiers, installation.telemetry.alerts),
  ].map((send) => startPump(retryMs, send, (error) => log(explain(error))));
  const polling = [
    ...connections.trackerNames.map((name) => startPolling(parts, outages, name, ticketPoller(parts, name))),
    ...reviewers.map(({ name, poll }) => startPolling(parts, outages, name, poll)),
  ];
  return { runners, timers: [pruning, ...reporting, ...polling] };
}

function ticketPoller({ services, selfIds }: ErrandParts, name: string): () => Promise<void> {
  const poll = createPoller(services.store, name);
  return async () => {
    const tracker = await services.connections.tracker(name);
    if (!selfIds.has(name)) selfIds.set(name, (await tracker.self()).id);
    await poll(tracker);
  };
}

function startPolling(
  { installation, onDone, log }: ErrandParts,
  outages: Outages,
  name: string,
  poll: () => Promise<void>,
): Pump {
  return startPump(
    installation.service.pollSeconds * 1000,
    async () => {
      if (outages.holds(name)) return;
      await poll();
      onDone();
    },
    (error) => {
      if (error instanceof RemoteError && error.failure === "rate_limited")
        outages.report(name, error.message, error.retryAt);
      log(`${name} could not be polled: ${explain(error)}`);
    },
  );
}
