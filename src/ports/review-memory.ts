import type { Fate, PostedFinding, Remark } from "../domain/posted-finding.js";
import type { Category } from "../domain/review.js";

/** Whose findings are meant. With neither field, everyone's. */
export interface FindingScope {
  readonly repo?: string;
  readonly forge?: PostedFinding["forge"];
}

export interface FindingFilter extends FindingScope {
  readonly number?: number;
  readonly runId?: string;
  readonly idPrefix?: string;
  readonly fingerprint?: string;
  readonly fate?: Fate;
  readonly limit: number;
}

/** The findings of one category that were rated on one UTC day. */
export interface Tally {
  readonly repo: string;
  readonly category: Category;
  /** The day's start. */
  readonly day: number;
  readonly useful: number;
  readonly rated: number;
}

/** What the reviewer remembers between runs. */
export interface ReviewMemory {
  /** Stores all or none. Each replaces the one with its id. */
  save(findings: readonly PostedFinding[]): Promise<void>;
  /** Those that were rated or posted last come first. */
  findings(filter: FindingFilter): Promise<readonly PostedFinding[]>;
  /** Oldest first. */
  tallies(scope: FindingScope, since: number): Promise<readonly Tally[]>;
  /** One whose id is known is dropped. A new one asks for the repository's `lessons` job. */
  addRemarks(remarks: readonly Remark[]): Promise<void>;
  /** Those that no proposal has used, newest first. */
  remarks(forge: Remark["forge"], limit: number): Promise<readonly Remark[]>;
  spendRemarks(ids: readonly string[]): Promise<void>;
  /** Counts a model call outside any run towards the day's spend. */
  charge(costUsd: number): Promise<void>;
}
