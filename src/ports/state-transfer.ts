import type { Store } from "./store.js";

/** By table. */
export type RowCounts = Readonly<Record<string, number>>;

/** Looks at a copy before it is committed. If it throws, nothing of the copy is kept. */
export type Inspection<Findings> = (copy: Store, source: Store) => Promise<Findings>;

export interface Loaded<Findings> {
  readonly tables: RowCounts;
  readonly findings: Findings;
}

/** Copies the whole store. A backup of either kind of store is one SQLite file, and so restores to either kind. */
export interface StateTransfer {
  /** The store as it is at one moment, while others go on writing. The file must not exist. */
  backUp(file: string, signal: AbortSignal): Promise<RowCounts>;
  /** Into an empty store only. The file may be from an earlier release, and is not changed. */
  restore<Findings>(file: string, inspect: Inspection<Findings>, signal: AbortSignal): Promise<Loaded<Findings>>;
  /** From the state folder's SQLite file, which no other process may have open, into empty PostgreSQL. */
  move<Findings>(inspect: Inspection<Findings>, signal: AbortSignal): Promise<Loaded<Findings>>;
}
