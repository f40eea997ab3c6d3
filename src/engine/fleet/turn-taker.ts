import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { explain } from "../../domain/errors.js";
import type { Run } from "../../domain/run.js";
import type { Settlement, Turn, TurnQueue } from "../../ports/fleet.js";
import { startPump } from "../pump.js";
import { isWork, needsModel } from "../scheduler-choice.js";
import { readGeneralPauses, withinTurn } from "../scheduler-limits.js";
import { type DrivingParts, jobOf, takeTurn } from "../scheduler-turn.js";
import type { NextStep } from "./next-step.js";

/** How soon a run at work learns that the day's money is spent, or that the provider has turned another away. */
const PAUSES_EVERY_MS = 1000;

export interface TurnTakerParts extends DrivingParts {
  readonly leaseMs: number;
}

export interface TurnTaker {
  /** Drives a run for as long as its turn lasts. Safe to repeat, also while another worker is still at it. */
  advance(runId: string, queue: TurnQueue, signal: AbortSignal): Promise<NextStep>;
  /** Lets steps in flight finish, for as long as the settings allow, and hands their turns over. */
  drain(): Promise<void>;
}

/** A worker's part in the fleet, whatever carries the turns to it. */
export function startTurnTaker(parts: TurnTakerParts): TurnTaker {
  const { store, settings, outages, leaseMs } = parts;
  const { turns } = store.fleet;
  const inFlight = new Set<Promise<unknown>>();
  const abort = new AbortController();
  setMaxListeners(0, abort.signal);
  let isDraining = false;
  let isPaused = false;

  async function readPauses(): Promise<void> {
    if (inFlight.size > 0) isPaused = (await readGeneralPauses(store.runs, settings, outages)).length > 0;
  }
  const watching = startPump(PAUSES_EVERY_MS, readPauses, (error) => parts.log(explain(error)));

  async function advance(runId: string, queue: TurnQueue, signal: AbortSignal): Promise<NextStep> {
    const taker = randomUUID();
    const turn = (await turns.take(runId, queue, taker)) ?? (await timedLook(runId, queue, taker));
    if (!turn) return restOf(await store.runs.get(runId));
    if (turn.queue !== queue) return { kind: "continue", queue: turn.queue };
    const settlement = isDraining ? undefined : await take(turn, signal);
    const run = await store.runs.get(runId);
    const waitMs = settlement?.next && settlement.next.at - Date.now();
    const isCutShort = settlement ? isDraining && waitMs !== undefined && waitMs <= 0 : isDraining || signal.aborted;
    if (isCutShort && (!settlement || (queue !== "looks" && !settings.branchesInCi))) {
      await turns.handOver(runId, taker);
      return { kind: "continue", queue };
    }
    if (!settlement?.next || waitMs === undefined || waitMs <= 0 || !run || isWork(run)) {
      await turns.end(runId, taker, settlement);
      return settlement?.next ? { kind: "wait" } : restOf(run);
    }
    // The workflow's timer brings the next look. The agenda asks for it only if that has failed to.
    const { job, next } = settlement;
    await turns.end(runId, taker, { job, next: { ...next, at: next.at + leaseMs } });
    return { kind: "wait", ms: Math.ceil(waitMs) };
  }

  async function timedLook(runId: string, queue: TurnQueue, taker: string): Promise<Turn | undefined> {
    const run = queue === "looks" ? await store.runs.get(runId) : undefined;
    const job = run && !isWork(run) && (await jobOf(store, { id: runId, forge: run.request.forge?.name ?? "" }));
    if (!job) return undefined;
    await turns.grantLook(runId);
    return turns.take(runId, queue, taker);
  }

  async function take({ run, queue }: Turn, signal: AbortSignal): Promise<Settlement | undefined> {
    await readPauses();
    const mustPause = (now: Pick<Run, "status" | "stage">): boolean => isPaused && isWork(now) && needsModel(now);
    if (mustPause(run) && !run.isCancelled) {
      const job = await jobOf(store, run);
      return job && { job, next: { at: Date.now() + PAUSES_EVERY_MS, failures: job.failures } };
    }
    const isWithin = withinTurn(run, queue !== "looks", settings);
    return takeTurn(parts, run, { signal, mayGoOn: (now) => !isDraining && !mustPause(now) && isWithin(now) });
  }

  return {
    async advance(runId, queue, signal) {
      // `AbortSignal.any` would keep every turn's signal for as long as the worker's lives.
      const either = new AbortController();
      const forward = (): void => either.abort();
      for (const each of [signal, abort.signal]) each.addEventListener("abort", forward);
      const going = advance(runId, queue, either.signal);
      inFlight.add(going);
      try {
        return await going;
      } finally {
        inFlight.delete(going);
        for (const each of [signal, abort.signal]) each.removeEventListener("abort", forward);
      }
    },

    async drain() {
      isDraining = true;
      const patience = setTimeout(() => abort.abort(), settings.shutdownSeconds * 1000);
      await Promise.allSettled([...inFlight, watching.stop()]);
      clearTimeout(patience);
    },
  };
}

/** A run that has ended needs no workflow. Should a person make it go on, it gets another. */
const restOf = (run: Run | undefined): NextStep => ({ kind: !run || run.status === "ended" ? "done" : "wait" });
