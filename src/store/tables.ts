import type { Generated, Kysely } from "kysely";
import type { RunPhase } from "../domain/phase.js";
import type { Fate } from "../domain/posted-finding.js";
import type { Category } from "../domain/review.js";
import type { FinalStatus, RunKind, RunProgress, Stage } from "../domain/run.js";
import type { JobName } from "../ports/agenda.js";
import type { FleetTables } from "./fleet/tables.js";

/** Times are milliseconds since the epoch. Columns named for a domain type hold its JSON. */
export interface Tables extends FleetTables {
  tasks: { id: string; title: string; ticket: string };
  runs: {
    id: string;
    kind: RunKind;
    task_id: string;
    /** Null once a later run has superseded this one. */
    request_key: string | null;
    repo: string;
    request: string;
    status: RunProgress["status"];
    stage: Stage;
    final_status: FinalStatus | null;
    reason: string | null;
    cost_usd: number;
    created_at: number;
    updated_at: number;
    lease_holder: string | null;
    lease_epoch: number;
    lease_expires_at: number;
    /** This column and the next four repeat parts of the request, to find runs by. */
    served: 0 | 1;
    forge: string | null;
    /** In lower case. */
    forge_path: string | null;
    tracker: string | null;
    ticket_id: string | null;
    /** Where the journal's chain ends. Before the first entry, the hash is the run's origin. */
    journal_seq: Generated<number>;
    journal_hash: string;
    /** Retention has removed its content. */
    expired: Generated<0 | 1>;
  };
  journal: { run_id: string; seq: number; at: number; type: string; event: string; hash: string };
  audit_log: { seq: number; at: number; note: string; hash: string };
  /** One row. */
  audit_head: { seq: number; hash: string };
  inbox: { run_id: string; id: string; position: number; signal: string; received_seq: number | null };
  workspaces: { run_id: string; id: string; base_ref: string; base_commit: string };
  branches: { run_id: string; name: string; commit_id: string };
  pull_requests: { run_id: string; pull_request: string };
  proofs: { run_id: string; seq: number; verdict: string; proof: string };
  outcomes: { run_id: string; state: string; outcome: string };
  ci_runs: { run_id: string; seq: number; commit_id: string; state: string; jobs: string };
  daily_spend: { day: string; cost_usd: number };
  jobs: { kind: JobName["kind"]; lane: string; key: string; due_at: number; version: number; failures: number };
  deliveries: { source: string; id: string; at: number };
  sightings: { tracker: string; ticket_id: string; account_id: string; text_key: string; at: number };
  notes: { key: string; value: string };
  /** The other columns repeat parts of `facts`, or of the run, to find it by. */
  run_facts: {
    run_id: string;
    kind: RunKind;
    repo: string;
    phase: RunPhase;
    cause: string | null;
    created_at: number;
    changed_at: number;
    search: string;
    facts: string;
    dry_run: 0 | 1;
  };
  /** `request_key` is null once a later evaluation has superseded this one. */
  evaluations: { id: string; request_key: string | null; k: number; created_at: number; evaluation: string };
  evaluation_attempts: { evaluation_id: string; task_id: string; number: number; attempt: string };
  campaigns: { id: string; version: number; updated_at: number; campaign: string };
  /** The other columns repeat parts of `member`. */
  campaign_members: {
    campaign_id: string;
    repo: string;
    round: number;
    position: number;
    run_id: string | null;
    member: string;
  };
  sessions: { digest: string; person: string; expires_at: number };
  /** The other columns repeat parts of `posted`. `at` is when it was rated, or else posted. */
  findings: {
    id: string;
    forge: string;
    forge_path: string;
    at: number;
    repo: string;
    number: number;
    run_id: string;
    fingerprint: string;
    category: Category;
    fate: Fate;
    /** 1 or 0, once it is rated. */
    useful: number | null;
    posted: string;
  };
  remarks: { id: string; forge: string; forge_path: string; at: number; spent: 0 | 1; remark: string };
  judgements: { evaluation_id: string; run_id: string; judged_by: string; judgement: string };
  /** `position` is how many of its rollout's trials had a result before it. */
  trials: { run_id: string; rollout_key: string; position: number | null; result: string | null };
  withdrawals: { rollout_key: string; withdrawal: string };
  /** With `artifact`, the content is in the bucket under that name. */
  blobs: { digest: string; content: Buffer; artifact: string | null; stored_at: number };
  /** Every name that may be in the bucket. */
  artifacts: { name: string; stored_at: number };
  cached_results: { key: string; value: string; stored_at: number };
}

export type Database = Kysely<Tables>;
