import type { Plan } from "../domain/agent-events.js";
import type { JournalEntry } from "../domain/journal.js";
import type { Proof } from "../domain/proof.js";
import type {
  BranchRecord,
  InboxItem,
  Outcome,
  PullRequest,
  Run,
  RunKind,
  RunProgress,
  RunRequest,
  WorkspaceRecord,
} from "../domain/run.js";
import type { Ticket } from "../domain/ticket.js";
import type { Agenda, DeliveryStore, NoteStore } from "./agenda.js";
import type { AuditLog } from "./audit.js";
import type { ResultCache } from "./cache.js";
import type { CampaignStore } from "./campaigns.js";
import type { FactStore, SessionStore } from "./dashboard-store.js";
import type { EvaluationStore } from "./evaluations.js";
import type { FleetStore } from "./fleet.js";
import type { ReviewMemory } from "./review-memory.js";
import type { JudgementStore, RolloutStore } from "./rollouts.js";

export interface NewRun {
  readonly id: string;
  readonly kind: RunKind;
  /** Equal for the same work asked for again. */
  readonly key: string;
  readonly ticket: Ticket;
  readonly request: RunRequest;
}

/** What a run has made so far. */
export interface RunRecords {
  readonly workspace?: WorkspaceRecord;
  readonly branch?: BranchRecord;
  readonly pullRequest?: PullRequest;
  /** The latest. */
  readonly proof?: Proof;
  /** The latest. */
  readonly plan?: Plan;
  readonly outcome?: Outcome;
}

export interface RunFilter {
  readonly idPrefix?: string;
  readonly repo?: string;
  readonly statuses?: readonly RunProgress["status"][];
  readonly ticket?: { readonly tracker: string; readonly id: string };
  /** Only those that are listed after this one. */
  readonly before?: Pick<Run, "id" | "createdAt">;
  readonly limit: number;
}

/** A served fix that is under way, or that a person can still make go on. */
export interface OpenRun extends Pick<Run, "id" | "status" | "finalStatus"> {
  readonly ticket?: { readonly tracker: string; readonly id: string };
  readonly pullRequest?: Pick<PullRequest, "branch" | "base"> & {
    readonly forge: string;
    readonly number: number;
    readonly commit?: string;
  };
}

export interface RunStore {
  /** The run that already has this key, unless `supersede` is set; otherwise a new one. */
  create(run: NewRun, options?: { readonly supersede?: boolean }): Promise<{ run: Run; created: boolean }>;
  get(id: string): Promise<Run | undefined>;
  withKey(key: string): Promise<Run | undefined>;
  /** Newest first. */
  list(filter: RunFilter): Promise<readonly Run[]>;
  records(id: string): Promise<RunRecords>;
  /** In one repository, or in all. */
  open(forge?: RunRequest["forge"]): Promise<readonly OpenRun[]>;
  /** Those that served runs look after, by `repo`. */
  openPullRequests(): Promise<ReadonlyMap<string, number>>;
  /** How many served runs have pushed a branch on which CI has not yet given its answer. */
  branchesInCi(): Promise<number>;
  /** The model cost of all runs on the UTC day that holds `time`. */
  spentOn(time: number): Promise<number>;
  /** The model cost of a pull request's reviews, cancelled ones too. */
  spentOnReviews(forge: NonNullable<RunRequest["forge"]>, number: number): Promise<number>;
}

/** The right to write to one run. A later epoch voids it. */
export interface Lease {
  readonly runId: string;
  readonly epoch: number;
}

export interface LeaseStore {
  /** Undefined while another holder's lease is in force, unless `isGone` knows that holder to be dead. */
  acquire(
    runId: string,
    holder: string,
    ttlMs: number,
    isGone: (holder: string) => boolean,
  ): Promise<Lease | undefined>;
  /** Throws `lease_lost` if the lease is void. */
  renew(lease: Lease, ttlMs: number): Promise<void>;
  release(lease: Lease): Promise<void>;
}

export interface JournalStore {
  read(runId: string, afterSeq?: number): Promise<readonly JournalEntry[]>;
  /** Stores the entries, the progress and the records that follow from them, or throws and stores nothing. */
  append(lease: Lease, entries: readonly JournalEntry[], progress: RunProgress): Promise<void>;
}

export interface Inbox {
  /** An item whose id was posted before is dropped. */
  post(runId: string, item: InboxItem): Promise<void>;
  /** Oldest first. An item leaves when the journal records it as received. */
  pending(runId: string): Promise<readonly InboxItem[]>;
}

export interface BlobStore {
  /** Returns the content's SHA-256. */
  put(content: Uint8Array): Promise<string>;
  get(digest: string): Promise<Uint8Array>;
}

export interface Store {
  readonly runs: RunStore;
  readonly leases: LeaseStore;
  readonly journals: JournalStore;
  readonly inbox: Inbox;
  readonly blobs: BlobStore;
  readonly agenda: Agenda;
  readonly deliveries: DeliveryStore;
  readonly notes: NoteStore;
  readonly facts: FactStore;
  readonly sessions: SessionStore;
  readonly reviews: ReviewMemory;
  readonly evaluations: EvaluationStore;
  readonly campaigns: CampaignStore;
  readonly judgements: JudgementStore;
  readonly rollouts: RolloutStore;
  readonly fleet: FleetStore;
  readonly audit: AuditLog;
  readonly cache: ResultCache & { forgetBefore(time: number): Promise<void> };
  close(): Promise<void>;
}
