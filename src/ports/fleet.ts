import type { Job, QueuedRun } from "./agenda.js";

/** Named duties, each of which one process at a time may do. */
export interface ClaimStore {
  /** False while another holder's claim is in force, unless `isGone` knows that holder to be dead. */
  take(name: string, holder: string, ttlMs: number, isGone: (holder: string) => boolean): Promise<boolean>;
  /** Gives those of `names` that are still the holder's. */
  renew(names: readonly string[], holder: string, ttlMs: number): Promise<readonly string[]>;
  release(names: readonly string[], holder: string): Promise<void>;
}

/** A worker, and how many fixes and reviews it works on at once. */
export interface WorkerRecord {
  readonly id: string;
  readonly version: string;
  readonly runs: number;
  readonly reviews: number;
}

export interface WorkerStore {
  /** The worker counts as gone unless it does this again within `ttlMs`. */
  report(worker: WorkerRecord, ttlMs: number): Promise<void>;
  leave(id: string): Promise<void>;
  list(): Promise<readonly WorkerRecord[]>;
}

/** Work waits by its kind. A look, which is brief and takes no place, waits for neither. */
export type TurnQueue = "fixes" | "reviews" | "looks";

/** A run's leave to be driven by a worker. A run has at most one, and the limits count these. */
export interface Turn {
  readonly run: QueuedRun;
  readonly queue: TurnQueue;
  /** A worker has begun it. */
  readonly isTaken: boolean;
  readonly isLeased: boolean;
  /** How often Temporal has been told of it, and when it is to be told next. */
  readonly calls: number;
  readonly callAt: number;
}

export interface Settlement {
  readonly job: Job;
  readonly next?: { readonly at: number; readonly failures: number };
}

export interface TurnStore {
  list(): Promise<readonly Turn[]>;
  /** Gives none unless `claim` is still its holder's, so a dispatcher that was replaced cannot exceed a limit. */
  grant(
    turns: readonly { readonly runId: string; readonly queue: TurnQueue }[],
    claim: { readonly name: string; readonly holder: string },
  ): Promise<void>;
  /** For a run whose timer has fired. Does nothing if it has a turn. */
  grantLook(runId: string): Promise<void>;
  called(runId: string, queue: TurnQueue, againAt: number): Promise<void>;
  /** Makes the turn the taker's if it is in `queue`, whoever had it. Gives it either way. */
  take(runId: string, queue: TurnQueue, taker: string): Promise<Turn | undefined>;
  /** Leaves it to the next worker. This and `end` do nothing once the turn is another's. */
  handOver(runId: string, taker: string): Promise<void>;
  /** Settles the run's job in the same transaction. */
  end(runId: string, taker: string, settlement?: Settlement): Promise<void>;
}

export interface Outage {
  readonly reason: string;
  readonly until: number;
  readonly failures: number;
}

export interface OutageStore {
  all(): Promise<ReadonlyMap<string, Outage>>;
  /** Never brings the end of a known outage forward. */
  put(name: string, outage: Outage): Promise<void>;
  /** Keeps one that lasts beyond `time`, since that is a newer one. */
  remove(name: string, time: number): Promise<void>;
}

/** What the processes of a fleet agree on. All of it is short-lived, and none of it is a run's record. */
export interface FleetStore {
  readonly claims: ClaimStore;
  readonly workers: WorkerStore;
  readonly turns: TurnStore;
  readonly outages: OutageStore;
  /** Counts one request, and gives the caller's count for that minute. */
  countRequest(caller: string, minute: number): Promise<number>;
}
