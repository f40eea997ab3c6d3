import type { ColumnDefinitionBuilder, Kysely } from "kysely";

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

/** `run_facts` starts empty. The store derives a missing row from its journal, so no command waits for them all. */
export async function createDashboardTables({ schema }: Kysely<unknown>): Promise<void> {
  const statements = [
    schema
      .createTable("run_facts")
      .addColumn("run_id", "text", (column) => required(column).primaryKey().references("runs.id"))
      .addColumn("kind", "text", required)
      .addColumn("repo", "text", required)
      .addColumn("phase", "text", required)
      .addColumn("cause", "text")
      .addColumn("created_at", "bigint", required)
      .addColumn("changed_at", "bigint", required)
      .addColumn("search", "text", required)
      .addColumn("facts", "text", required),
    // With `search`, one that finds little need not visit every row.
    schema.createIndex("run_facts_by_age").on("run_facts").columns(["created_at", "run_id", "search"]),
    schema.createIndex("run_facts_by_change").on("run_facts").column("changed_at"),
    schema.createIndex("run_facts_by_repo").on("run_facts").columns(["repo", "phase", "kind"]),
    schema
      .createTable("sessions")
      .addColumn("digest", "text", (column) => required(column).primaryKey())
      .addColumn("person", "text", required)
      .addColumn("expires_at", "bigint", required),
  ];
  for (const statement of statements) await statement.execute();
}
