import { originHash } from "../domain/audit.js";
import type { AuditLog, StoredChain } from "../ports/audit.js";
import { addAuditNote } from "./audit-notes.js";
import { forgetArtifacts } from "./blobs.js";
import type { Bucket } from "./bucket.js";
import { endedBefore, expireRun, forgetBefore } from "./retention.js";
import type { Database } from "./tables.js";
import { inSnapshot, transact } from "./transactions.js";

export function createAuditLog(database: Database, bucket?: Bucket): AuditLog {
  return {
    record: (note) => transact(database, (transaction) => addAuditNote(transaction, note)),

    read(afterSeq, limit) {
      const query = database.selectFrom("audit_log").select(["seq", "at", "note as text", "hash"]);
      return query.where("seq", ">", afterSeq).orderBy("seq").limit(limit).execute();
    },

    head: () => database.selectFrom("audit_head").select(["seq", "hash"]).executeTakeFirstOrThrow(),

    chainOf: (runId) => chainOf(database, runId),

    async runIds(afterId, limit, changedSince = 0) {
      const query = database.selectFrom("runs").select("id").where("updated_at", ">=", changedSince);
      return (await query.where("id", ">", afterId).orderBy("id").limit(limit).execute()).map(({ id }) => id);
    },

    endedBefore: (time, limit) => endedBefore(database, time, limit),
    expire: (runId) => transact(database, (transaction) => expireRun(transaction, runId)),

    async forgetBefore(time) {
      await forgetBefore(database, time);
      if (bucket) await forgetArtifacts(database, bucket, time);
    },
  };
}

/** In one snapshot, so that a run which is at work or expiring never looks damaged. */
function chainOf(database: Database, runId: string): Promise<StoredChain | undefined> {
  return inSnapshot(database, async (transaction) => {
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
      links: rows,
      head: { seq: run.journal_seq, hash: run.journal_hash },
      expired: run.expired === 1,
    };
  });
}
