import { sql } from "kysely";
import { type AuditNote, linkHash } from "../domain/audit.js";
import { clock } from "./dialect.js";
import type { Database } from "./tables.js";

/** Call it within a transaction, as late as may be: the head's row makes all writers take turns until they commit. */
export async function addAuditNote(transaction: Database, note: AuditNote): Promise<void> {
  const head = await transaction
    .updateTable("audit_head")
    .set({ seq: sql`seq + 1` })
    .returning(["seq", "hash", sql<number>`cast(${clock(transaction)} as bigint)`.as("at")])
    .executeTakeFirstOrThrow();
  const link = { seq: head.seq, at: head.at, text: JSON.stringify(note) };
  const hash = linkHash(head.hash, link);
  await transaction.insertInto("audit_log").values({ seq: link.seq, at: link.at, note: link.text, hash }).execute();
  await transaction.updateTable("audit_head").set({ hash }).execute();
}
