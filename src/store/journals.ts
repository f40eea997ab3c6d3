import type { JournalEvent } from "../domain/journal.js";
import type { JournalStore } from "../ports/store.js";
import { addJobsOfRun } from "./agenda.js";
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
        for (const entry of entries) {
          const { seq, at, ...event } = entry;
          await transaction
            .insertInto("journal")
            .values({ run_id: lease.runId, seq, at, type: event.type, event: JSON.stringify(event) })
            .execute();
          await updateRecords(transaction, lease.runId, entry);
        }
        await updateFacts(transaction, lease.runId, entries);
        if (entries.some(({ type }) => NEWS.has(type)))
          await addJobsOfRun(transaction, lease.runId, ["status", "notify"]);
      }),
  };
}
