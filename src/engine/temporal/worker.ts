import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { ApplicationFailure, Context } from "@temporalio/activity";
import { DefaultLogger, IllegalStateError, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { explain, PullwrightError } from "../../domain/errors.js";
import type { TurnQueue } from "../../ports/fleet.js";
import type { TurnTaker } from "../fleet/turn-taker.js";
import type { TemporalAccess } from "./access.js";
import { type Activities, taskQueueOf } from "./names.js";

const RECONNECT_MS = 2000;
/** Most runs have one turn, and the others wait long between theirs. */
const CACHED_WORKFLOWS = 200;

export interface PollingParts {
  readonly access: TemporalAccess;
  readonly identity: string;
  readonly slots: Readonly<Record<TurnQueue, number>>;
  readonly leaseMs: number;
  readonly advance: TurnTaker["advance"];
  /** Aborted to take no more. The turns that were taken go on. */
  readonly stopping: AbortSignal;
  onPolling(isPolling: boolean): void;
  log(text: string): void;
}

export async function readWorkflowBundle(): Promise<{ code: string }> {
  try {
    return { code: await readFile(new URL("../../../dist/workflow/bundle.js", import.meta.url), "utf8") };
  } catch (cause) {
    throw new PullwrightError("config", "This build lacks the workflow's bundle.", "Run `npm run build`.", { cause });
  }
}

/** Takes turns from Temporal until it is told to stop, and connects again for as long as that takes. */
export async function poll(parts: PollingParts, workflowBundle: { code: string }): Promise<void> {
  const { access, stopping, log } = parts;
  installRuntime(log);
  while (!stopping.aborted) {
    try {
      await pollUntilFailure(parts, workflowBundle);
    } catch (error) {
      log(`Waiting for Temporal at ${access.address}: ${explain(error)}`);
      await sleep(RECONNECT_MS, undefined, { signal: stopping }).catch(() => undefined);
    }
  }
}

async function pollUntilFailure(parts: PollingParts, workflowBundle: { code: string }): Promise<void> {
  const { access, identity, slots, leaseMs, stopping } = parts;
  const { namespace, ...where } = access;
  const connection = await NativeConnection.connect(where);
  const workers: Worker[] = [];
  const running: Promise<void>[] = [];
  const shutDown = (): void => {
    for (const worker of workers) if (worker.getState() === "RUNNING") worker.shutdown();
  };
  stopping.addEventListener("abort", shutDown);
  try {
    for (const queue of ["looks", "fixes", "reviews"] as const) {
      if (slots[queue] === 0) continue;
      const worker = await Worker.create({
        connection,
        namespace,
        identity,
        taskQueue: taskQueueOf(queue),
        activities: activitiesOf(parts),
        maxConcurrentActivityTaskExecutions: slots[queue],
        maxConcurrentActivityTaskPolls: Math.min(slots[queue], 2),
        maxHeartbeatThrottleInterval: leaseMs / 6,
        // Steps are cut short by whoever drains the worker, not by Temporal.
        shutdownGraceTime: "1 day",
        ...(queue === "looks" && {
          workflowBundle,
          maxCachedWorkflows: CACHED_WORKFLOWS,
          maxConcurrentWorkflowTaskPolls: 4,
          stickyQueueScheduleToStartTimeout: "2 seconds",
        }),
      });
      workers.push(worker);
      running.push(worker.run());
      // A failure is thrown below.
      running.at(-1)?.catch(() => undefined);
    }
    if (stopping.aborted) return;
    parts.onPolling(true);
    await Promise.race(running);
  } finally {
    parts.onPolling(false);
    stopping.removeEventListener("abort", shutDown);
    shutDown();
    await Promise.allSettled(running);
    await connection.close();
  }
}

function activitiesOf({ advance, leaseMs, log }: PollingParts): Activities {
  return {
    async advance(runId, queue) {
      const context = Context.current();
      const heartbeat = setInterval(() => context.heartbeat(), leaseMs / 6);
      try {
        return await advance(runId, queue, context.cancellationSignal);
      } catch (error) {
        log(`The turn of run ${runId} is tried again: ${explain(error)}`);
        // An error can quote code or a ticket, and Temporal would keep it.
        throw Object.assign(ApplicationFailure.retryable("See the worker's log.", "TurnFailed"), { stack: "" });
      } finally {
        clearInterval(heartbeat);
      }
    },
  };
}

/** Left to itself, Temporal would write to the terminal and answer SIGTERM. A process has one runtime. */
function installRuntime(log: (text: string) => void): void {
  const logger = new DefaultLogger("ERROR", ({ message, meta }) =>
    log(`Temporal: ${message}${meta?.error ? `: ${explain(meta.error)}` : ""}`),
  );
  try {
    const logging = { filter: { core: "ERROR" }, forward: {} } as const;
    Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging } });
  } catch (error) {
    if (!(error instanceof IllegalStateError)) throw error;
  }
}
