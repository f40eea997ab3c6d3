import type { ServiceSettings } from "../config/service-settings.js";
import { explain } from "../domain/errors.js";
import type { QueuedRun } from "../ports/agenda.js";
import type { Store } from "../ports/store.js";
import type { Advance } from "../ports/workflow.js";
import type { DriveParts } from "./drive.js";
import type { RunObserver } from "./held-run.js";
import { Outages } from "./outages.js";
import { startPump } from "./pump.js";
import { fairest, isWork } from "./scheduler-choice.js";
import { type Pause, PROVIDER, readLimits } from "./scheduler-limits.js";
import { takeTurn } from "./scheduler-turn.js";

/** For each forge, so that one that hangs delays no other's. */
const LOOKS_AT_ONCE = 4;

export interface SchedulerParts {
  readonly store: Store;
  readonly settings: ServiceSettings;
  readonly observer: RunObserver;
  readonly tickMs: number;
  drive(runId: string, how: Pick<DriveParts, "observer" | "mayGoOn"> & { signal: AbortSignal }): Promise<Advance>;
  redact(text: string): string;
  log(text: string): void;
}

export interface QueueHealth {
  /** Runs that have work to do and wait for their turn. */
  readonly queued: number;
  readonly running: number;
  /** Empty unless a limit or an outage holds work back. */
  readonly paused: readonly Pause[];
}

export interface Scheduler {
  /** Says that the agenda may have changed. */
  nudge(): void;
  health(): Promise<QueueHealth>;
  /** Lets steps in flight finish, and aborts those that take longer than the settings allow. */
  stop(): Promise<void>;
}

/** Drives the served runs that are due. All that must survive this process is in the store's agenda. */
export function startScheduler(parts: SchedulerParts): Scheduler {
  const { store, settings, log } = parts;
  const retryMs = settings.retrySeconds * 1000;
  const outages = new Outages(retryMs);
  const driven = new Map<string, { run: QueuedRun; isWorking: boolean; over: Promise<void> }>();
  const lastTurns = new Map<string, number>();
  const abort = new AbortController();
  let turns = 0;
  let isStopping = false;

  const observer: RunObserver = {
    onEntry(runId, entry, kind) {
      if (entry.type === "model_replied") outages.recover(PROVIDER);
      parts.observer.onEntry(runId, entry, kind);
    },
    onAnnouncement: (runId, text) => parts.observer.onAnnouncement(runId, text),
  };
  const complain = (error: unknown): void => log(`The queue could not be read or stored: ${explain(error)}`);
  const drivenRuns = (working: boolean): QueuedRun[] =>
    [...driven.values()].flatMap(({ run, isWorking }) => (isWorking === working ? run : []));

  async function survey() {
    // A run that comes to rest while the store is read would be seen as it was before.
    const busy = new Set(driven.keys());
    const working = drivenRuns(true);
    const due = (await store.agenda.dueRuns()).filter(({ id }) => !busy.has(id));
    const isQueued = (run: QueuedRun): boolean => isWork(run) && !run.isCancelled;
    const limits = await readLimits(store.runs, settings, outages);
    return { working, limits, queued: due.filter(isQueued), looks: due.filter((run) => !isQueued(run)) };
  }

  async function turn(): Promise<void> {
    const { working, limits, queued, looks } = await survey();
    if (isStopping) return;
    for (const run of looks) {
      if (drivenRuns(false).filter(({ forge }) => forge === run.forge).length < LOOKS_AT_ONCE) begin(run, false);
    }
    // Reviews have places of their own, so that they never wait for a long fix.
    const hasPlace = ({ kind }: QueuedRun): boolean =>
      working.filter((run) => run.kind === kind).length <
      (kind === "review" ? settings.concurrentReviews : settings.concurrentRuns);
    for (;;) {
      const free = queued.filter((run) => hasPlace(run) && !driven.has(run.id) && !limits.holding(run, working));
      const run = fairest(free, working, lastTurns);
      if (!run) return;
      lastTurns.set(run.repo, ++turns);
      working.push(run);
      begin(run, true);
    }
  }

  function begin(run: QueuedRun, isWorking: boolean): void {
    const { signal } = abort;
    // A look that finds work to do gives way, and the run queues for a place like any other.
    const mayGoOn: DriveParts["mayGoOn"] = (now) => !isStopping && (isWorking || !isWork(now));
    const over = takeTurn({ ...parts, observer, outages, retryMs, signal }, run, () =>
      parts.drive(run.id, { observer, signal, mayGoOn }),
    )
      .then(pump.nudge, complain)
      .finally(() => driven.delete(run.id));
    driven.set(run.id, { run, isWorking, over });
  }

  const pump = startPump(parts.tickMs, turn, complain);

  return {
    nudge: pump.nudge,

    async health() {
      const { working, limits, queued } = await survey();
      const pauses = [...limits.general, ...queued.flatMap((run) => limits.holding(run, working) ?? [])];
      const paused = [...new Map(pauses.map((pause) => [pause.reason, pause])).values()];
      return { queued: queued.length, running: working.length, paused };
    },

    async stop() {
      isStopping = true;
      const patience = setTimeout(() => abort.abort(), settings.shutdownSeconds * 1000);
      await pump.stop();
      await Promise.all([...driven.values()].map(({ over }) => over));
      clearTimeout(patience);
    },
  };
}
