import type { ColumnDefinitionBuilder, Kysely } from "kysely";

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export async function createArtifactTables({ schema }: Kysely<unknown>): Promise<void> {
  const statements = [
    schema
      .createTable("artifacts")
      .addColumn("name", "text", (column) => required(column).primaryKey())
      .addColumn("stored_at", "bigint", required),
    schema.alterTable("blobs").addColumn("artifact", "text"),
    // Each of these spares a read of a whole table that grows by thousands of rows a day.
    schema.createIndex("blobs_by_age").on("blobs").column("stored_at"),
    schema.createIndex("blobs_by_artifact").on("blobs").column("artifact"),
    schema.createIndex("runs_by_task").on("runs").column("task_id"),
    schema.createIndex("runs_by_repo").on("runs").columns(["repo", "created_at"]),
    schema.createIndex("runs_by_forge").on("runs").columns(["kind", "forge", "forge_path"]),
    // With `dry_run`, lists and searches are answered from the index alone.
    schema.dropIndex("run_facts_by_age"),
    schema.createIndex("run_facts_by_age").on("run_facts").columns(["created_at", "run_id", "search", "dry_run"]),
    schema.dropIndex("run_facts_by_repo"),
    schema.createIndex("run_facts_by_repo").on("run_facts").columns(["repo", "phase", "kind", "dry_run"]),
  ];
  for (const statement of statements) await statement.execute();
}
