import { type Link, originHash } from "../domain/audit.js";
import type { AuditLog, StoredChain } from "../ports/audit.js";
import { addAuditNote } from "./audit-notes.js";
import { endedBefore, expireRun, forgetBefore } from "./retention.js";
import type { Database } from "./tables.js";

const asLink = (row: Link): Link => ({ ...row, seq: Number(row.seq), at: Number(row.at) });

export function createAuditLog(database: Database): AuditLog {
  return {
    record: (note) => database.transaction().execute((transaction) => addAuditNote(transaction, note)),

    async read(afterSeq, limit) {
      const query = database.selectFrom("audit_log").select(["seq", "at", "note as text", "hash"]);
      return (await query.where("seq", ">", afterSeq).orderBy("seq").limit(limit).execute()).map(asLink);
    },

    async head() {
      const { seq, hash } = await database.selectFrom("audit_head").selectAll().executeTakeFirstOrThrow();
      return { seq: Number(seq), hash };
    },

    chainOf: (runId) => chainOf(database, runId),

    async runIds(afterId, limit, changedSince = 0) {
      const query = database.selectFrom("runs").select("id").where("updated_at", ">=", changedSince);
      return (await query.where("id", ">", afterId).orderBy("id").limit(limit).execute()).map(({ id }) => id);
    },

    endedBefore: (time, limit) => endedBefore(database, time, limit),
    expire: (runId) => database.transaction().execute((transaction) => expireRun(transaction, runId)),
    forgetBefore: (time) => forgetBefore(database, time),
  };
}

/** In one transaction, so that a run which is at work or expiring never looks damaged. */
function chainOf(database: Database, runId: string): Promise<StoredChain | undefined> {
  return database.transaction().execute(async (transaction) => {
    const run = await transaction
      .selectFrom("runs")
      .innerJoin("tasks", "tasks.id", "runs.task_id")
      .select(["ticket", "request", "journal_seq", "journal_hash", "expired"])
      .where("runs.id", "=", runId)
      .executeTakeFirst();
    if (!run) return undefined;
    const rows = await transaction
      .selectFrom("journal")
      .select(["seq", "at", "event as text", "hash"])
      .where("run_id", "=", runId)
      .orderBy("seq")
      .execute();
    return {
      origin: originHash(runId, run.ticket, run.request),
      links: rows.map(asLink),
      head: { seq: run.journal_seq, hash: run.journal_hash },
      expired: run.expired === 1,
    };
  });
}
