import { DAY_MS, HOUR_MS } from "../../domain/durations.js";
import { explain } from "../../domain/errors.js";
import { type JobRunnerParts, startJobRunner } from "../../engine/job-runner.js";
import { rateLimitOn } from "../../engine/outages.js";
import { type Pump, startPump } from "../../engine/pump.js";
import type { JobName } from "../../ports/agenda.js";
import type { Notifier } from "../../ports/notifier.js";
import { applyRetention } from "../audit/retention.js";
import { tendCampaign } from "../campaigns/errand.js";
import { followTrial } from "../rollout/trials.js";
import type { Services } from "../services.js";
import { sendAlerts } from "../telemetry/alerts.js";
import { sendTraces } from "../telemetry/traces.js";
import { followHint } from "./hints.js";
import { notify } from "./notifications.js";
import { notingFailure } from "./poll-failures.js";
import { createPoller } from "./poller.js";
import { reportingRateLimits } from "./rate-limits.js";
import { reviewErrands } from "./reviews/errands.js";
import { reportTicket } from "./status-comment.js";
import { hearPullRequest } from "./steering.js";
import type { Installation } from "./ticket-case.js";
import { lookAtTicket } from "./ticket-watch.js";

/** No service redelivers later than this. */
const DELIVERIES_KEPT_MS = 96 * HOUR_MS;
/** Most are of a commit that no run will start from again. */
const RESULTS_KEPT_MS = 30 * DAY_MS;

interface ErrandParts extends Pick<JobRunnerParts, "duties" | "outages" | "tickMs" | "onDone" | "log"> {
  readonly services: Services;
  readonly installation: Installation;
  readonly notifiers: readonly Notifier[];
  /** Filled in as each connection first answers. */
  readonly selfIds: Map<string, string>;
}

/** Starts all that the service does besides driving runs. `runners` work through the agenda; `timers` keep their own time. */
export function startErrands(parts: ErrandParts): { runners: Pump[]; timers: Pump[] } {
  const { services, installation, notifiers, duties, log } = parts;
  const { store, connections } = services;
  const retryMs = installation.service.retrySeconds * 1000;
  const runner = (kind: JobName["kind"], lane: string, handle: JobRunnerParts["handle"]): Pump =>
    startJobRunner({ ...parts, agenda: store.agenda, retryMs, kind, lane, handle });
  const once = (done: Promise<void>): Promise<undefined> => done.then(() => undefined);
  // A campaign's job is in no forge's lane, so its runner cannot tell whose rate limit it has met.
  const sharingLimits = { ...services, connections: reportingRateLimits(connections, parts.outages) };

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
    runner("campaign", "", (id) => tendCampaign(sharingLimits, notifiers, installation.service.pollSeconds, id)),
    runner("notify", "", (runId) => once(notify(services, notifiers, runId))),
    runner("trial", "", (runId) => followTrial({ ...parts, pollMs: installation.service.pollSeconds * 1000 }, runId)),
  ];
  const pruning = startPump(
    HOUR_MS,
    async () => {
      if (!(await duties.keeps("prune"))) return;
      await store.deliveries.forgetBefore(Date.now() - DELIVERIES_KEPT_MS);
      await store.cache.forgetBefore(Date.now() - RESULTS_KEPT_MS);
      await applyRetention(services);
    },
    (error) => log(`Old deliveries and runs could not be removed: ${explain(error)}`),
  );
  const reporting = [
    () => sendTraces(services),
    () => sendAlerts(services, notifiers, installation.telemetry.alerts),
  ].map((send) =>
    startPump(
      retryMs,
      async () => ((await duties.keeps("report")) ? send() : undefined),
      (error) => log(explain(error)),
    ),
  );
  const polling = [
    ...connections.trackerNames.map((name) => startPolling(parts, name, ticketPoller(parts, name))),
    ...reviewers.map(({ name, poll }) =>
      startPolling(parts, name, async () => ((await duties.keeps(`poll reviews ${name}`)) ? poll() : undefined)),
    ),
  ];
  return { runners, timers: [pruning, ...reporting, ...polling] };
}

function ticketPoller({ services, duties, selfIds }: ErrandParts, name: string): () => Promise<void> {
  const poll = createPoller(services.store, name);
  async function signedIn() {
    const tracker = await services.connections.tracker(name);
    if (!selfIds.has(name)) selfIds.set(name, (await tracker.self()).id);
    return tracker;
  }
  return async () => {
    if (await duties.keeps(`poll tickets ${name}`)) await notingFailure(services, name, () => signedIn().then(poll));
    else await signedIn();
  };
}

function startPolling(
  { installation, outages, onDone, log }: ErrandParts,
  name: string,
  poll: () => Promise<void>,
): Pump {
  return startPump(
    installation.service.pollSeconds * 1000,
    async () => {
      if (outages.holds(rateLimitOn(name))) return;
      await poll().catch(async (error: unknown) => {
        await outages.reportIfRateLimit(name, error);
        throw error;
      });
      onDone();
    },
    (error) => log(`${name} could not be polled: ${explain(error)}`),
  );
}
