import { explain } from "../../domain/errors.js";
import { drive } from "../../engine/drive.js";
import { parking } from "../../engine/scheduler-turn.js";
import { isWorkersRun } from "../fleet-mode.js";
import { driveRun } from "../runs/drive-run.js";
import { findOrCreateFix } from "../runs/start-fix.js";
import type { Service, ServiceOptions } from "../service/service.js";
import { reportStatus } from "../service/status-comment.js";
import { submitRun } from "../service/submit.js";
import type { Services } from "../services.js";
import { sendTraces } from "../telemetry/traces.js";

/**
 * What `ui` has in place of the service. It works on a run when asked, just as the command line would, and on
 * nothing by itself: no tracker is watched, and the queue of a `serve` on the same state folder is left alone.
 * With `served`, as for `mcp --http`, the runs that it is asked about are the service's kind instead.
 */
export async function startLocalService(
  services: Services,
  { observer, log }: ServiceOptions,
  served = false,
): Promise<Service> {
  const { store, redactor } = services;
  const stop = new AbortController();
  const { signal } = stop;
  const driven = new Map<string, Promise<void>>();

  async function work(runId: string): Promise<void> {
    const run = await store.runs.get(runId);
    if (!run || Boolean(run.request.served) !== served || isWorkersRun(services, run) || signal.aborted) return;
    try {
      await driveRun(services, runId, { observer, signal, overrides: {} });
    } catch (error) {
      if (signal.aborted) return;
      await drive({ store, observer, workflow: parking(store, redactor.text(explain(error))) }, runId, signal);
    }
    await reportStatus(services, run);
    await sendTraces(services);
  }

  /** A request that comes while the run is driven gets a turn of its own afterwards, so none is missed. */
  async function wake(runId: string): Promise<void> {
    const turn: Promise<void> = (driven.get(runId) ?? Promise.resolve())
      .then(() => work(runId))
      .catch((error: unknown) => log(`run ${runId}: ${explain(error)}`))
      .finally(() => driven.get(runId) === turn && driven.delete(runId));
    driven.set(runId, turn);
  }

  return {
    accept: async () => "unknown_source",
    async submit(order) {
      const { served: _served, ...request } = order.request;
      const run = served
        ? await submitRun(services, order)
        : (await findOrCreateFix(services, { ...order, request })).run;
      await wake(run.id);
      return run;
    },
    wake,
    health: async () => ({ queued: 0, running: driven.size, paused: [], pollFailures: [] }),
    async stop() {
      stop.abort();
      await Promise.all(driven.values());
    },
  };
}
