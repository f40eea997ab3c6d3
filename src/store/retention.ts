import { blobsOf, NOBODY_ASKED } from "../domain/audit.js";
import { keyOf } from "../domain/digest.js";
import { HOUR_MS } from "../domain/durations.js";
import type { JournalEvent } from "../domain/journal.js";
import type { PullRequest, RunRequest } from "../domain/run.js";
import type { Ticket } from "../domain/ticket.js";
import { addAuditNote } from "./audit-notes.js";
import { inChunks } from "./chunks.js";
import { clock, locking, takeTurn } from "./dialect.js";
import { NO_LEASE } from "./leases.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";
import { transact } from "./transactions.js";

const EXPIRED = "Its ticket, journal and proof have been removed, as `audit.retentionDays` asks.";

export async function endedBefore(database: Database, time: number, limit: number): Promise<string[]> {
  const query = database.selectFrom("runs").select("id").where("status", "=", "ended").where("expired", "=", 0);
  return (await query.where("updated_at", "<", time).orderBy("updated_at").limit(limit).execute()).map(({ id }) => id);
}

/** The run's row stays: without it, a ticket that still has its label would be worked on a second time. */
export async function expireRun(transaction: Database, runId: string): Promise<boolean> {
  // Locked first, so that the next statement sees an item that was on its way to the inbox.
  await locking(transaction, transaction.selectFrom("runs").select("id").where("id", "=", runId)).execute();
  const run = await transaction
    .updateTable("runs")
    .set({ expired: 1, reason: EXPIRED, ...NO_LEASE })
    .where("id", "=", runId)
    .where("status", "=", "ended")
    .where("expired", "=", 0)
    .where("lease_expires_at", "<", clock(transaction))
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom("inbox").select("id").where("run_id", "=", runId).where("received_seq", "is", null))),
    )
    .returning(["task_id", "final_status", "journal_seq", "journal_hash"])
    .executeTakeFirst();
  if (!run) return false;
  for (const table of ["journal", "inbox", "proofs", "ci_runs"] as const) {
    await transaction.deleteFrom(table).where("run_id", "=", runId).execute();
  }
  if (run.final_status === "needs_human" || run.final_status === "blocked") await closeForGood(transaction, runId);
  await keepOnlyTitle(transaction, runId, run.task_id);
  await forgetDescription(transaction, runId);
  const detail = { seq: run.journal_seq, hash: run.journal_hash };
  await addAuditNote(transaction, { ...NOBODY_ASKED, runId, action: "run.expired", target: runId, detail });
  return true;
}

/** Nobody can answer it any more, so it leaves the inbox. Its facts still count it as handed back. */
async function closeForGood(transaction: Database, runId: string): Promise<void> {
  await transaction.updateTable("runs").set({ final_status: "abandoned" }).where("id", "=", runId).execute();
  await transaction.updateTable("run_facts").set({ phase: "stopped" }).where("run_id", "=", runId).execute();
}

async function keepOnlyTitle(transaction: Database, runId: string, taskId: string): Promise<void> {
  const row = transaction.selectFrom("tasks").selectAll().where("id", "=", taskId);
  const task = await locking(transaction, row).executeTakeFirstOrThrow();
  const { source, title, reference } = parseStored(task.ticket) as Ticket;
  const ticket: Ticket = {
    source,
    title,
    reference,
    body: "",
    acceptanceCriteria: [],
    allowedPaths: [],
    forbiddenPaths: [],
  };
  const id = keyOf(ticket);
  await transaction
    .insertInto("tasks")
    .values({ id, title, ticket: JSON.stringify(ticket) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  await transaction.updateTable("runs").set({ task_id: id }).where("id", "=", runId).execute();
  await transaction
    .deleteFrom("tasks")
    .where("id", "=", taskId)
    .where(({ not, exists, selectFrom }) => not(exists(selectFrom("runs").select("id").where("task_id", "=", taskId))))
    .execute();
}

async function forgetDescription(transaction: Database, runId: string): Promise<void> {
  const row = await transaction.selectFrom("pull_requests").selectAll().where("run_id", "=", runId).executeTakeFirst();
  if (!row) return;
  const pullRequest: PullRequest = {
    ...(parseStored(row.pull_request) as PullRequest),
    body: "",
    descriptionFile: undefined,
  };
  await transaction
    .updateTable("pull_requests")
    .set({ pull_request: JSON.stringify(pullRequest) })
    .where("run_id", "=", runId)
    .execute();
}

export async function forgetBefore(database: Database, time: number): Promise<void> {
  await forgetBlobs(database, time);
  await transact(database, async (transaction) => {
    await takeTurn(transaction, "trimming the audit log");
    const { seq: firstKept } = await transaction
      .selectFrom("audit_log")
      .select(({ fn }) => fn.min<number | null>("seq").as("seq"))
      .where("at", ">=", time)
      .executeTakeFirstOrThrow();
    const last = await transaction
      .selectFrom("audit_log")
      .select(["seq", "hash"])
      .where("seq", "<", firstKept ?? Number.MAX_SAFE_INTEGER)
      .orderBy("seq", "desc")
      .limit(1)
      .executeTakeFirst();
    if (!last) return;
    await transaction.deleteFrom("audit_log").where("seq", "<=", last.seq).execute();
    // The chain itself says where it may start, so that a cut by anyone else shows.
    const detail = { seq: last.seq, hash: last.hash };
    await addAuditNote(transaction, { ...NOBODY_ASKED, action: "log.trimmed", target: "audit log", detail });
  });
}

/** Storing a file renews it, so only an old run can need an old one. The hour is for those that precede their run. */
async function forgetBlobs(database: Database, time: number): Promise<void> {
  const old = await database.selectFrom("blobs").select("digest").where("stored_at", "<", time).execute();
  if (old.length === 0) return;
  const unneeded = new Set(old.map(({ digest }) => digest));
  const runs = await database
    .selectFrom("runs")
    .innerJoin("tasks", "tasks.id", "runs.task_id")
    .select(["runs.id", "ticket", "request"])
    .where("expired", "=", 0)
    .where("created_at", "<", time + HOUR_MS)
    .execute();
  for (const run of runs) {
    for (const { blob } of (parseStored(run.ticket) as Ticket).images ?? []) unneeded.delete(blob);
    unneeded.delete((parseStored(run.request) as RunRequest).review?.pack ?? "");
    const rows = await database
      .selectFrom("journal")
      .select("event")
      .where("run_id", "=", run.id)
      .where("type", "in", ["checkpoint_saved", "change_committed", "base_pinned", "target_pinned"])
      .execute();
    for (const blob of rows.flatMap(({ event }) => blobsOf(parseStored(event) as JournalEvent))) unneeded.delete(blob);
  }
  for (const digests of inChunks([...unneeded])) {
    await database.deleteFrom("blobs").where("digest", "in", digests).where("stored_at", "<", time).execute();
  }
}
