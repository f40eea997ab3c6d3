import { setTimeout as sleep } from "node:timers/promises";
import { type Ticked, tick } from "../../campaign/tick.js";
import { explain } from "../../domain/errors.js";
import { drive } from "../../engine/drive.js";
import { parking } from "../../engine/scheduler-turn.js";
import { driveRun } from "../runs/drive-run.js";
import type { Services } from "../services.js";
import { sendTraces } from "../telemetry/traces.js";
import { campaignParts, UNWATCHED } from "./runs.js";

/** How soon a pause or a retry from another process is noticed. */
const LOOK_MS = 2000;

export interface Foreground {
  readonly signal: AbortSignal;
  onTick?(ticked: Ticked): void;
}

/** Works on a campaign and its runs in this process, until nothing more can be done without a person. */
export async function driveCampaign(services: Services, id: string, { signal, onTick }: Foreground): Promise<void> {
  const parts = campaignParts(services);
  const leaving = new AbortController();
  const ownSignal = AbortSignal.any([signal, leaving.signal]);
  const driven = new Map<string, Promise<void>>();
  // A race with a run's own promise would leave a reaction on it at every look.
  let wake = new AbortController();
  const failures: unknown[] = [];
  try {
    for (;;) {
      signal.throwIfAborted();
      if (failures.length > 0) throw failures[0];
      wake = new AbortController();
      const ticked = await tick(parts, id);
      onTick?.(ticked);
      const working = ticked.standings.flatMap(({ status, member }) => (status === "working" && member.runId) || []);
      if (ticked.campaign.served || working.length + driven.size === 0) break;
      for (const runId of working.filter((each) => !driven.has(each))) {
        const over = driveToRest(services, runId, ownSignal).catch((error) => void failures.push(error));
        driven.set(
          runId,
          over.then(() => {
            driven.delete(runId);
            wake.abort();
          }),
        );
      }
      await sleep(LOOK_MS, undefined, { signal: wake.signal }).catch(() => {});
    }
  } finally {
    leaving.abort();
    await Promise.all(driven.values());
  }
  // Traces that cannot be sent now go with the next.
  await sendTraces(services).catch(() => {});
}

/** A run that cannot be driven is blocked, so that it holds no other repository back. */
async function driveToRest(services: Services, runId: string, signal: AbortSignal): Promise<void> {
  const { store, redactor } = services;
  try {
    for (;;) {
      const advance = await driveRun(services, runId, { observer: UNWATCHED, signal, overrides: {} });
      // One that waits and is still active has a request in a provider's batch.
      if (advance.kind !== "wait" || (await store.runs.get(runId))?.status !== "active") return;
      await sleep(Math.max(0, (advance.until ?? Date.now() + LOOK_MS) - Date.now()), undefined, { signal });
    }
  } catch (error) {
    if (!signal.aborted)
      await drive(
        { store, observer: UNWATCHED, workflow: parking(store, redactor.text(explain(error))) },
        runId,
        signal,
      );
  }
}
