import { linkHash, NOBODY_ASKED } from "../domain/audit.js";
import type { JournalEntry, JournalEvent } from "../domain/journal.js";
import type { JournalStore } from "../ports/store.js";
import { addJobsOfRun } from "./agenda.js";
import { addAuditNote } from "./audit-notes.js";
import { updateFacts } from "./fact-rows.js";
import { readEntries } from "./journal-entries.js";
import { updateUnderLease } from "./leases.js";
import { updateRecords } from "./records.js";
import type { Database } from "./tables.js";

/** The events that change what people are told of a run. */
const NEWS: ReadonlySet<JournalEvent["type"]> = new Set([
  "stage_entered",
  "approval_requested",
  "pull_request_published",
  "run_deferred",
  "run_following",
  "outcome_recorded",
  "run_ended",
]);

export function createJournalStore(database: Database): JournalStore {
  return {
    read: (runId, afterSeq) => readEntries(database, runId, afterSeq),

    append: (lease, entries, progress) =>
      database.transaction().execute(async (transaction) => {
        await updateUnderLease(transaction, lease, {
          status: progress.status,
          stage: progress.stage,
          final_status: progress.finalStatus ?? null,
          reason: progress.reason ?? null,
          cost_usd: progress.costUsd,
          updated_at: Date.now(),
        });
        const head = await addEntries(transaction, lease.runId, entries);
        await updateFacts(transaction, lease.runId, entries);
        if (entries.some(({ type }) => NEWS.has(type)))
          await addJobsOfRun(transaction, lease.runId, ["status", "notify"]);
        if (progress.status === "active") return;
        const { runId } = lease;
        await addAuditNote(transaction, { ...NOBODY_ASKED, runId, action: "run.sealed", target: runId, detail: head });
      }),
  };
}

async function addEntries(transaction: Database, runId: string, entries: readonly JournalEntry[]) {
  const head = await transaction
    .selectFrom("runs")
    .select(["journal_seq as seq", "journal_hash as hash"])
    .where("id", "=", runId)
    .executeTakeFirstOrThrow();
  for (const entry of entries) {
    const { seq, at, ...event } = entry;
    const text = JSON.stringify(event);
    head.seq = seq;
    head.hash = linkHash(head.hash, { seq, at, text });
    await transaction
      .insertInto("journal")
      .values({ run_id: runId, seq, at, type: event.type, event: text, hash: head.hash })
      .execute();
    await updateRecords(transaction, runId, entry);
  }
  await transaction
    .updateTable("runs")
    .set({ journal_seq: head.seq, journal_hash: head.hash })
    .where("id", "=", runId)
    .execute();
  return head;
}
