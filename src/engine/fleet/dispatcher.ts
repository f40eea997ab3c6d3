import { explain } from "../../domain/errors.js";
import type { Turn, TurnQueue, WorkerRecord } from "../../ports/fleet.js";
import { backOff } from "../back-off.js";
import type { Duties } from "../duties.js";
import { startPump } from "../pump.js";
import {
  createChooser,
  healthOf,
  LOOKS_AT_ONCE,
  type Places,
  type QueueParts,
  type RunTurn,
  type Scheduler,
  type Survey,
  survey,
} from "../queue.js";
import type { Pause } from "../scheduler-limits.js";

const DUTY = "dispatch";
const CALLS_AT_ONCE = 16;
/** A turn that Temporal has not heard of for this long shows it to be down. */
const OVERDUE_MS = 3000;

export interface DispatcherParts extends QueueParts {
  readonly duties: Duties;
  readonly tickMs: number;
  readonly leaseMs: number;
  /** Tells the run's workflow of its turn, and starts that workflow if there is none. */
  call(runId: string, queue: TurnQueue): Promise<void>;
  log(text: string): void;
}

/**
 * Gives the served runs that are due their turns on the workers. One replica at a time does so, which is why no limit
 * can be raced past. A turn is stored before Temporal is told, and told again until a worker has ended it.
 */
export function startDispatcher(parts: DispatcherParts): Scheduler {
  const { store, duties, log } = parts;
  const { turns, workers } = store.fleet;
  const choose = createChooser();

  async function dispatch(): Promise<void> {
    if (!(await duties.keeps(DUTY))) return;
    const known = await turns.list();
    const due = await store.agenda.dueRuns();
    const busy = new Set(known.map(({ run }) => run.id));
    if (known.some(needsCall)) calling.nudge();
    if (due.every(({ id }) => busy.has(id))) return;
    const chosen = choose(await survey(parts, known.map(asRunTurn), due), placesOn(await workers.list()));
    if (chosen.length === 0) return;
    const granted = chosen.map((turn) => ({ runId: turn.run.id, queue: queueOf(turn) }));
    await turns.grant(granted, { name: DUTY, holder: duties.holder });
    calling.nudge();
  }

  async function call(): Promise<void> {
    if (!(await duties.keeps(DUTY))) return;
    const uncalled = (await turns.list()).filter(needsCall);
    while (uncalled.length > 0) {
      const calls = uncalled.splice(0, CALLS_AT_ONCE).map(async ({ run, queue, calls }) => {
        await parts.call(run.id, queue);
        await turns.called(run.id, queue, Date.now() + backOff(2 * parts.leaseMs, calls + 1));
      });
      for (const result of await Promise.allSettled(calls)) if (result.status === "rejected") throw result.reason;
    }
  }

  const dispatching = startPump(parts.tickMs, dispatch, (error) =>
    log(`The queue could not be read or stored: ${explain(error)}`),
  );
  const calling = startPump(parts.leaseMs, call, (error) => log(`Runs wait for Temporal: ${explain(error)}`));

  return {
    nudge: dispatching.nudge,

    async health() {
      const known = await turns.list();
      const now = await survey(parts, known.map(asRunTurn), await store.agenda.dueRuns());
      const health = healthOf(now);
      const unbegun = known.filter(({ queue, isTaken }) => queue !== "looks" && !isTaken).length;
      const paused = [...fleetPauses(now, known, await workers.list()), ...health.paused];
      return { ...health, queued: health.queued + unbegun, running: health.running - unbegun, paused };
    },

    async stop() {
      await Promise.all([dispatching.stop(), calling.stop()]);
    },
  };
}

const asRunTurn = ({ run, queue }: Turn): RunTurn => ({ run, isWorking: queue !== "looks" });
const needsCall = ({ callAt, isLeased, calls }: Turn): boolean => calls === 0 || (callAt <= Date.now() && !isLeased);

function queueOf({ run, isWorking }: RunTurn): TurnQueue {
  if (!isWorking) return "looks";
  return run.kind === "review" ? "reviews" : "fixes";
}

/** No more than the workers can begin at once: what waits in Temporal is taken in order, with no fairness. */
function placesOn(workers: readonly WorkerRecord[]): Places {
  return {
    fix: workers.reduce((sum, { runs }) => sum + runs, 0),
    review: workers.reduce((sum, { reviews }) => sum + reviews, 0),
    looksPerForge: workers.length * LOOKS_AT_ONCE,
  };
}

function fleetPauses({ queued, looks }: Survey, turns: readonly Turn[], workers: readonly WorkerRecord[]): Pause[] {
  const places = placesOn(workers);
  const unplaced = queued.find(({ kind }) => places[kind] === 0);
  const reasons = [
    turns.some(({ calls, callAt }) => calls === 0 && callAt < Date.now() - OVERDUE_MS) && "Temporal does not answer.",
    workers.length === 0
      ? queued.length + looks.length + turns.length > 0 && "No worker is running."
      : unplaced && `No worker takes ${queueOf({ run: unplaced, isWorking: true })}.`,
  ];
  return reasons.flatMap((reason) => (reason ? { cause: "fleet", reason } : []));
}
