import type { ServiceSettings } from "../config/service-settings.js";
import type { RunKind } from "../domain/run.js";
import type { QueuedRun } from "../ports/agenda.js";
import type { Store } from "../ports/store.js";
import type { Outages } from "./outages.js";
import { fairest, isWork } from "./scheduler-choice.js";
import { type Limits, type Pause, readLimits } from "./scheduler-limits.js";

/** For each forge and each process that drives runs, so that a forge that hangs delays no other's. */
export const LOOKS_AT_ONCE = 4;

export interface QueueHealth {
  /** Runs that have work to do and wait for their turn. */
  readonly queued: number;
  readonly running: number;
  /** Empty unless a limit or an outage holds work back. */
  readonly paused: readonly Pause[];
  /** The runs that need a process now: those under way, and those that are due and that no limit holds back. */
  readonly depth?: Readonly<Record<RunKind, number>>;
}

/** What either engine is to the service. */
export interface Scheduler {
  /** Says that the agenda may have changed. */
  nudge(): void;
  health(): Promise<QueueHealth>;
  /** Lets steps in flight finish, and aborts those that take longer than the settings allow. */
  stop(): Promise<void>;
}

export interface QueueParts {
  readonly store: Store;
  readonly settings: ServiceSettings;
  readonly outages: Outages;
}

export interface RunTurn {
  readonly run: QueuedRun;
  /** It has a place. Otherwise it is a look. */
  readonly isWorking: boolean;
}

export interface Survey {
  readonly limits: Limits;
  readonly working: readonly QueuedRun[];
  readonly looking: readonly QueuedRun[];
  /** These two are due, and have no turn. */
  readonly queued: readonly QueuedRun[];
  readonly looks: readonly QueuedRun[];
}

/** How many turns there can be at once. Reviews have places of their own, so that they never wait for a long fix. */
export type Places = Readonly<Record<RunKind | "looksPerForge", number>>;

/** `turns` must be read first: a run that comes to rest while the store is read would be seen as it was before. */
export async function survey(
  { store, settings, outages }: QueueParts,
  turns: readonly RunTurn[],
  due: readonly QueuedRun[],
): Promise<Survey> {
  const busy = new Set(turns.map(({ run }) => run.id));
  const waiting = due.filter(({ id }) => !busy.has(id));
  const isQueued = (run: QueuedRun): boolean => isWork(run) && !run.isCancelled;
  return {
    limits: await readLimits(store.runs, settings, outages),
    working: turns.flatMap(({ run, isWorking }) => (isWorking ? run : [])),
    looking: turns.flatMap(({ run, isWorking }) => (isWorking ? [] : run)),
    queued: waiting.filter(isQueued),
    looks: waiting.filter((run) => !isQueued(run)),
  };
}

/** Gives a function that chooses the turns to begin. It remembers whose turn was longest ago. */
export function createChooser(): (now: Survey, places: Places) => RunTurn[] {
  const lastTurns = new Map<string, number>();
  let turns = 0;

  return ({ limits, queued, looks, ...now }, places) => {
    const chosen: RunTurn[] = [];
    const [working, looking] = [[...now.working], countBy(now.looking, ({ forge }) => forge)];
    for (const run of looks) {
      const count = looking.get(run.forge) ?? 0;
      looking.set(run.forge, count + 1);
      if (count < places.looksPerForge) chosen.push({ run, isWorking: false });
    }
    for (let left = queued; ; ) {
      const taken = countBy(working, ({ kind }) => kind);
      left = left.filter((run) => (taken.get(run.kind) ?? 0) < places[run.kind] && !limits.holding(run, working));
      const run = fairest(left, working, lastTurns);
      if (!run) return chosen;
      left = left.filter((other) => other !== run);
      lastTurns.set(run.repo, ++turns);
      working.push(run);
      chosen.push({ run, isWorking: true });
    }
  };
}

export function healthOf({ limits, working, looking, queued, looks }: Survey): QueueHealth {
  const held = queued.map((run) => limits.holding(run, working));
  const pauses = [...limits.general, ...held.flatMap((pause) => pause ?? [])];
  const paused = [...new Map(pauses.map((pause) => [pause.reason, pause])).values()];
  const free = queued.filter((_, index) => !held[index]);
  const depth = countBy([...working, ...looking, ...looks, ...free], ({ kind }) => kind);
  return {
    queued: queued.length,
    running: working.length,
    paused,
    depth: { fix: depth.get("fix") ?? 0, review: depth.get("review") ?? 0 },
  };
}

function countBy(runs: readonly QueuedRun[], keyOf: (run: QueuedRun) => string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const run of runs) counts.set(keyOf(run), (counts.get(keyOf(run)) ?? 0) + 1);
  return counts;
}
