import { sql } from "kysely";
import type { QueuedRun } from "../ports/agenda.js";
import type { Database } from "./tables.js";

/** To be joined with whatever says which runs are meant. */
export const selectQueuedRuns = (database: Database) =>
  database
    .selectFrom("runs")
    .leftJoin("pull_requests", "pull_requests.run_id", "runs.id")
    .select(["runs.id", "runs.kind", "runs.repo", "runs.status", "runs.stage", "runs.forge"])
    .select("pull_requests.run_id as published")
    .select(sql<number | null>`(select dry_run from run_facts where run_id = runs.id)`.as("dry_run"))
    .select(
      sql<number>`(select count(*) from inbox
        where run_id = runs.id and received_seq is null and signal like '%"type":"cancel"%')`.as("cancellations"),
    );

type Row = Awaited<ReturnType<ReturnType<typeof selectQueuedRuns>["execute"]>>[number];

export function queuedRunOf(row: Row): QueuedRun {
  const { id, kind, repo, status, stage, forge, published, cancellations, dry_run } = row;
  const flags = { hasPullRequest: published !== null, isCancelled: cancellations > 0, isDryRun: dry_run === 1 };
  return { id, kind, repo, status, stage, forge: forge ?? "", ...flags };
}
