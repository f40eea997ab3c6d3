import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Activity } from "../../domain/agent-events.js";
import type { Verification } from "../../domain/command.js";
import { entriesOf, type JournalEntry, lastEntry } from "../../domain/journal.js";
import type { Proof } from "../../domain/proof.js";
import type { Review } from "../../domain/review.js";
import type { FinalStatus, HandBack, Outcome, PullRequest, Run, Stage } from "../../domain/run.js";
import { spendOf } from "../../domain/spend.js";
import type { Ticket } from "../../domain/ticket.js";
import type { RankedFile, RelatedItem } from "../../domain/working-set.js";
import { policyRisks } from "../../fix/change-policy.js";
import { risksOf } from "../../fix/description.js";
import type { Services } from "../services.js";
import { findRun } from "./find-run.js";

/** What `--json` prints for a run. A field with nothing to tell is null, never absent. */
export interface RunRecord {
  readonly runId: string;
  readonly kind: Run["kind"];
  readonly repo: string;
  readonly baseRef: string | null;
  readonly baseCommit: string | null;
  readonly branch: string | null;
  readonly workspaceId: string | null;
  readonly task: Omit<Ticket, "body" | "reference"> & { readonly reference: string | null };
  readonly session: {
    readonly model: string | null;
    readonly instructionsLoaded: readonly string[];
    readonly toolsAllowed: readonly string[];
    readonly approvalRequiredFor: readonly string[];
  };
  /** The files that the agent was told to look at first, and why. */
  readonly workingSet: readonly RankedFile[];
  readonly related: readonly RelatedItem[];
  readonly activity: readonly Activity[];
  readonly verification: readonly Verification[];
  readonly status: Run["status"];
  readonly stage: Stage;
  readonly finalStatus: FinalStatus | null;
  readonly reason: string | null;
  readonly handBack: HandBack | null;
  readonly risks: readonly string[];
  readonly warnings: readonly string[];
  readonly proof: Proof | null;
  readonly costUsd: number;
  /** Some of the cost rests on a guessed price or token count, on the high side. */
  readonly costEstimated: boolean;
  readonly durationMs: number;
  readonly createdAt: string;
  readonly pullRequest: PullRequest | null;
  readonly outcome: Outcome | null;
  readonly review: Review | null;
}

export async function runRecord(services: Services, id: string): Promise<RunRecord> {
  const run = await findRun(services, id);
  const entries = await services.store.journals.read(run.id);
  const { workspace, branch, proof, pullRequest, outcome } = await services.store.runs.records(run.id);
  const { body: _body, confidential: _confidential, ...task } = run.ticket;
  const { allowedPaths, forbiddenPaths } = lastEntry(entries, "policy_applied")?.summary ?? task;
  return {
    runId: run.id,
    kind: run.kind,
    repo: run.request.repo,
    baseRef: workspace?.baseRef ?? null,
    baseCommit: workspace?.baseCommit ?? null,
    branch: branch?.name ?? null,
    workspaceId: workspace?.id ?? null,
    task: { ...task, reference: task.reference ?? null, allowedPaths, forbiddenPaths },
    session: sessionOf(entries),
    workingSet: lastEntry(entries, "working_set_chosen")?.workingSet.files ?? [],
    related: lastEntry(entries, "working_set_chosen")?.workingSet.related ?? [],
    activity: entries.flatMap(activityOf),
    verification: proof?.verification ?? [],
    status: run.status,
    stage: run.stage,
    finalStatus: run.finalStatus ?? null,
    reason: run.reason ?? null,
    handBack: handBackOf(run, entries) ?? null,
    risks: risksIn(entries),
    warnings: entries.flatMap((entry) =>
      entry.type === "warning_raised" || entry.type === "egress_refused" ? entry.text : [],
    ),
    proof: proof ?? null,
    costUsd: run.costUsd,
    costEstimated: entriesOf(entries, "model_charged").some(({ charge }) => charge.estimated),
    durationMs: spendOf(entries).activeMs,
    createdAt: new Date(run.createdAt).toISOString(),
    pullRequest: pullRequest ? await located(services, run.id, pullRequest) : null,
    outcome: outcome ?? null,
    review: run.stage === "publish" ? (lastEntry(entries, "review_completed")?.review ?? null) : null,
  };
}

export function risksIn(entries: readonly JournalEntry[]): string[] {
  const proof = lastEntry(entries, "proof_recorded")?.proof;
  return [...policyRisks(entries), ...risksOf(lastEntry(entries, "change_committed")?.risks ?? [], proof)];
}

function sessionOf(entries: readonly JournalEntry[]): RunRecord["session"] {
  return {
    model: lastEntry(entries, "model_replied")?.model ?? null,
    instructionsLoaded: [...new Set(entriesOf(entries, "instructions_loaded").flatMap(({ paths }) => paths))],
    toolsAllowed: lastEntry(entries, "segment_started")?.tools.map(({ name }) => name) ?? [],
    approvalRequiredFor: lastEntry(entries, "policy_applied")?.summary.approvalRequiredFor ?? [],
  };
}

function handBackOf({ status }: Run, entries: readonly JournalEntry[]): HandBack | undefined {
  if (status === "following") return lastEntry(entries, "run_following")?.handBack;
  return status === "ended" ? lastEntry(entries, "run_ended")?.handBack : undefined;
}

function activityOf(entry: JournalEntry): Activity[] {
  if (entry.type === "ci_observed" && (entry.state === "passed" || entry.state === "failed")) {
    return [{ kind: "ci", target: entry.commit, result: entry.state === "passed" ? "success" : "failed" }];
  }
  if (entry.type === "tool_finished") return [entry.activity];
  if (entry.type === "branch_pushed") return [{ kind: "handoff", target: entry.branch.name, result: "success" }];
  if (entry.type !== "run_ended" || !entry.handBack) return [];
  return [{ kind: "handoff", target: `hand back: ${entry.handBack.cause}`, result: "blocked" }];
}

async function located({ home, publisher }: Services, runId: string, pullRequest: PullRequest): Promise<PullRequest> {
  if (!pullRequest.descriptionFile) return pullRequest;
  const descriptionFile = join(home, pullRequest.descriptionFile);
  // Another machine may have published it.
  if (!existsSync(descriptionFile)) await publisher.publish(runId, pullRequest);
  return { ...pullRequest, descriptionFile };
}
