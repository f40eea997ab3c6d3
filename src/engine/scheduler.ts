import { explain } from "../domain/errors.js";
import { startPump } from "./pump.js";
import { createChooser, healthOf, LOOKS_AT_ONCE, type RunTurn, type Scheduler, survey } from "./queue.js";
import { withinTurn } from "./scheduler-limits.js";
import { type DrivingParts, takeTurn } from "./scheduler-turn.js";

export interface SchedulerParts extends DrivingParts {
  readonly tickMs: number;
}

/** Drives the served runs that are due, in this process. All that must survive it is in the store's agenda. */
export function startScheduler(parts: SchedulerParts): Scheduler {
  const { store, settings, log } = parts;
  const places = { fix: settings.concurrentRuns, review: settings.concurrentReviews, looksPerForge: LOOKS_AT_ONCE };
  const driven = new Map<string, RunTurn & { over: Promise<void> }>();
  const choose = createChooser();
  const abort = new AbortController();
  let isStopping = false;

  const complain = (error: unknown): void => log(`The queue could not be read or stored: ${explain(error)}`);
  const look = async () => survey(parts, [...driven.values()], await store.agenda.dueRuns());

  async function turn(): Promise<void> {
    const now = await look();
    if (!isStopping) choose(now, places).forEach(begin);
  }

  function begin({ run, isWorking }: RunTurn): void {
    const isWithin = withinTurn(run, isWorking, settings);
    const over = takeTurn(parts, run, { signal: abort.signal, mayGoOn: (now) => !isStopping && isWithin(now) })
      .then((settlement) => settlement && store.agenda.settle(settlement.job, settlement.next))
      .then(pump.nudge, complain)
      .finally(() => driven.delete(run.id));
    driven.set(run.id, { run, isWorking, over });
  }

  const pump = startPump(parts.tickMs, turn, complain);

  return {
    nudge: pump.nudge,

    health: async () => healthOf(await look()),

    async stop() {
      isStopping = true;
      const patience = setTimeout(() => abort.abort(), settings.shutdownSeconds * 1000);
      await pump.stop();
      await Promise.all([...driven.values()].map(({ over }) => over));
      clearTimeout(patience);
    },
  };
}
