import type { AuditNote, ChainHead, Link } from "../domain/audit.js";

/** A run's journal as it is stored. */
export interface StoredChain {
  /** Worked out anew from the stored ticket and request. */
  readonly origin: string;
  readonly links: readonly Link[];
  readonly head: ChainHead;
  readonly expired: boolean;
}

/** One hash chain for the installation. It also holds each run's origin, and its journal's head whenever it rests. */
export interface AuditLog {
  record(note: AuditNote): Promise<void>;
  /** Oldest first. */
  read(afterSeq: number, limit: number): Promise<readonly Link[]>;
  head(): Promise<ChainHead>;
  chainOf(runId: string): Promise<StoredChain | undefined>;
  /** In order of their ids. With `changedSince`, only those that were written to since. */
  runIds(afterId: string, limit: number, changedSince?: number): Promise<readonly string[]>;

  /** Ended runs that still have their content, and have been at rest since before `time`. */
  endedBefore(time: number, limit: number): Promise<readonly string[]>;
  /** Removes a run's content and keeps its figures. False if it is in use, or is no longer ended. */
  expire(runId: string): Promise<boolean>;
  /** Removes the log's older notes, and the stored files that only expired runs needed. */
  forgetBefore(time: number): Promise<void>;
}
