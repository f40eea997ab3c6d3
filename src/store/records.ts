import type { EntryOf, JournalEntry } from "../domain/journal.js";
import type { Proof } from "../domain/proof.js";
import type { Outcome, PullRequest } from "../domain/run.js";
import type { RunRecords } from "../ports/store.js";
import { addRemarksOfRound } from "./remarks.js";
import { parseStored } from "./stored-json.js";
import type { Database, Tables } from "./tables.js";

type OnePerRun = "workspaces" | "branches" | "pull_requests" | "outcomes";

/** Keeps the tables that follow from the journal in step with a new entry. */
export async function updateRecords(database: Database, runId: string, entry: JournalEntry): Promise<void> {
  const replace = async (table: OnePerRun, row: Tables[OnePerRun]): Promise<void> => {
    await database
      .insertInto(table)
      .values(row)
      .onConflict((conflict) => conflict.column("run_id").doUpdateSet(row))
      .execute();
  };

  switch (entry.type) {
    case "base_pinned": {
      const { id, baseRef, baseCommit } = entry.workspace;
      return replace("workspaces", { run_id: runId, id, base_ref: baseRef, base_commit: baseCommit });
    }
    case "branch_pushed":
      return replace("branches", { run_id: runId, name: entry.branch.name, commit_id: entry.branch.commit });
    case "pull_request_published":
      return replace("pull_requests", { run_id: runId, pull_request: JSON.stringify(entry.pullRequest) });
    case "outcome_recorded":
      return replace("outcomes", { run_id: runId, state: entry.outcome.state, outcome: JSON.stringify(entry.outcome) });
    case "round_started":
      return addRemarksOfRound(database, runId, entry);
    case "ci_observed": {
      const { seq, commit, state, jobs } = entry;
      await database
        .insertInto("ci_runs")
        .values({ run_id: runId, seq, commit_id: commit, state, jobs: JSON.stringify(jobs) })
        .execute();
      return;
    }
    case "proof_recorded":
      await database
        .insertInto("proofs")
        .values({ run_id: runId, seq: entry.seq, verdict: entry.proof.verdict, proof: JSON.stringify(entry.proof) })
        .execute();
      return;
    case "signal_received":
      await database
        .updateTable("inbox")
        .set({ received_seq: entry.seq })
        .where("run_id", "=", runId)
        .where("id", "=", entry.signalId)
        .execute();
      return;
  }
}

export async function readRecords(database: Database, runId: string): Promise<RunRecords> {
  const proofs = database.selectFrom("proofs").select("proof").where("run_id", "=", runId);
  const plans = database
    .selectFrom("journal")
    .select("event")
    .where("run_id", "=", runId)
    .where("type", "=", "plan_set");
  const row = await database
    .selectFrom("runs")
    .leftJoin("workspaces", "workspaces.run_id", "runs.id")
    .leftJoin("branches", "branches.run_id", "runs.id")
    .leftJoin("pull_requests", "pull_requests.run_id", "runs.id")
    .leftJoin("outcomes", "outcomes.run_id", "runs.id")
    .select(["workspaces.id", "base_ref as baseRef", "base_commit as baseCommit", "branches.name"])
    .select(["commit_id as commit", "pull_request", "outcome"])
    .select([proofs.orderBy("seq", "desc").limit(1).as("proof"), plans.orderBy("seq", "desc").limit(1).as("plan")])
    .where("runs.id", "=", runId)
    .executeTakeFirst();
  if (!row) return {};
  const { id, baseRef, baseCommit, name, commit } = row;
  return {
    workspace: id === null || baseRef === null || baseCommit === null ? undefined : { id, baseRef, baseCommit },
    branch: name === null || commit === null ? undefined : { name, commit },
    pullRequest: parsed<PullRequest>(row.pull_request),
    proof: parsed<Proof>(row.proof),
    plan: parsed<EntryOf<"plan_set">>(row.plan)?.plan,
    outcome: parsed<Outcome>(row.outcome),
  };
}

const parsed = <Value>(json: string | null): Value | undefined =>
  json === null ? undefined : (parseStored(json) as Value);
