import type { JournalEntry, JournalEvent } from "../domain/journal.js";
import type { Database } from "./tables.js";

export async function readEntries(database: Database, runId: string, afterSeq = 0): Promise<JournalEntry[]> {
  const rows = await database
    .selectFrom("journal")
    .select(["seq", "at", "event"])
    .where("run_id", "=", runId)
    .where("seq", ">", afterSeq)
    .orderBy("seq")
    .execute();
  return rows.map(({ seq, at, event }): JournalEntry => ({ ...(JSON.parse(event) as JournalEvent), seq, at }));
}
