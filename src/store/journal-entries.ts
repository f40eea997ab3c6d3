import type { JournalEntry, JournalEvent } from "../domain/journal.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";

/** PostgreSQL refuses to compare an integer column with more, and a client may name any position. */
const LARGEST_INTEGER = 2 ** 31 - 1;

export async function readEntries(database: Database, runId: string, afterSeq = 0): Promise<JournalEntry[]> {
  const rows = await database
    .selectFrom("journal")
    .select(["seq", "at", "event"])
    .where("run_id", "=", runId)
    .where("seq", ">", Math.min(afterSeq, LARGEST_INTEGER))
    .orderBy("seq")
    .execute();
  return rows.map(({ seq, at, event }): JournalEntry => ({ ...(parseStored(event) as JournalEvent), seq, at }));
}
