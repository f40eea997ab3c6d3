import { type ColumnDefinitionBuilder, type Kysely, sql } from "kysely";
import { linkHash, originHash } from "../../domain/audit.js";

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
const text = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull().defaultTo("");
const count = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull().defaultTo(0);

export async function createAuditTables(database: Kysely<unknown>): Promise<void> {
  const { schema } = database;
  const statements = [
    schema.alterTable("journal").addColumn("hash", "text", text),
    schema.alterTable("runs").addColumn("journal_seq", "integer", count),
    schema.alterTable("runs").addColumn("journal_hash", "text", text),
    schema.alterTable("runs").addColumn("expired", "integer", count),
    schema.alterTable("blobs").addColumn("stored_at", "bigint", count),
    schema
      .createTable("audit_log")
      .addColumn("seq", "bigint", (column) => required(column).primaryKey())
      .addColumn("at", "bigint", required)
      .addColumn("note", "text", required)
      .addColumn("hash", "text", required),
    schema.createTable("audit_head").addColumn("seq", "bigint", required).addColumn("hash", "text", required),
  ];
  for (const statement of statements) await statement.execute();
  await sql`insert into audit_head (seq, hash) values (0, '')`.execute(database);
  await chainJournals(database);
}

async function chainJournals(database: Kysely<unknown>): Promise<void> {
  const runs = await sql<{ id: string; ticket: string; request: string }>`
    select runs.id, ticket, request from runs join tasks on tasks.id = task_id`.execute(database);
  for (const { id, ticket, request } of runs.rows) {
    const { rows } = await sql<{ seq: number; at: number; text: string }>`
      select seq, at, event as text from journal where run_id = ${id} order by seq`.execute(database);
    let hash = originHash(id, ticket, request);
    for (const row of rows) {
      hash = linkHash(hash, row);
      await sql`update journal set hash = ${hash} where run_id = ${id} and seq = ${row.seq}`.execute(database);
    }
    await sql`update runs set journal_seq = ${rows.length}, journal_hash = ${hash} where id = ${id}`.execute(database);
  }
}
