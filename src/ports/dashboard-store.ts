import type { RunPhase } from "../domain/phase.js";
import type { RunKind } from "../domain/run.js";
import type { RunFacts } from "../domain/run-facts.js";

export interface FactFilter {
  readonly kind?: RunKind;
  /** Default: all. */
  readonly repos?: readonly string[];
  readonly phases?: readonly RunPhase[];
  /** Each word must be in the run's id, title, reference, repository or requester, in any letter case. */
  readonly search?: string;
  /** The cause of a hand-back. */
  readonly cause?: string;
}

export interface FactPage extends FactFilter {
  /** Only those that are listed after this one. */
  readonly before?: { readonly id: string; readonly createdAt: number };
  readonly limit: number;
}

export interface ListedFacts {
  readonly id: string;
  readonly facts: RunFacts;
  readonly phase: RunPhase;
  readonly title: string;
  readonly requestedBy: string;
  readonly reason?: string;
  /** It has work to do, but no service will take it up and no process holds it. */
  readonly interrupted: boolean;
}

/** One small row a run, written in the journal's transaction. */
export interface FactStore {
  /** Derives the rows that runs from an earlier release lack. */
  catchUp(): Promise<void>;
  get(runId: string): Promise<ListedFacts | undefined>;
  /** Newest first. */
  list(page: FactPage): Promise<readonly ListedFacts[]>;
  count(filter: FactFilter): Promise<number>;
  /** The runs that were created or had an entry at `time` or later. */
  changedSince(time: number): Promise<readonly Pick<ListedFacts, "id" | "facts">[]>;
  repositories(): Promise<readonly string[]>;
}

/** Someone who has signed in. Their rights follow from their groups at each request. */
export interface Person {
  readonly name: string;
  readonly groups: readonly string[];
}

/** Sessions are known by a digest of their cookie, so the database holds nothing that signs anyone in. */
export interface SessionStore {
  /** Also forgets those that have expired. */
  open(digest: string, person: Person, expiresAt: number): Promise<void>;
  /** Undefined once it has expired. */
  get(digest: string): Promise<Person | undefined>;
  close(digest: string): Promise<void>;
}
