import type { ColumnDefinitionBuilder, CreateTableBuilder, Kysely } from "kysely";

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export async function createReviewTables({ schema }: Kysely<unknown>): Promise<void> {
  const ofRepository = (table: string): CreateTableBuilder<string, string> =>
    schema
      .createTable(table)
      .addColumn("id", "text", (column) => required(column).primaryKey())
      .addColumn("forge", "text", required)
      .addColumn("forge_path", "text", required)
      .addColumn("at", "bigint", required);

  const statements = [
    ofRepository("findings")
      .addColumn("repo", "text", required)
      .addColumn("number", "integer", required)
      .addColumn("run_id", "text", required)
      .addColumn("fingerprint", "text", required)
      .addColumn("category", "text", required)
      .addColumn("fate", "text", required)
      .addColumn("useful", "integer")
      .addColumn("posted", "text", required),
    schema.createIndex("findings_by_pull_request").on("findings").columns(["forge", "forge_path", "number"]),
    schema.createIndex("findings_by_fate").on("findings").columns(["forge", "forge_path", "fate", "at"]),
    schema.createIndex("findings_by_run").on("findings").column("run_id"),
    schema.createIndex("findings_by_age").on("findings").column("at"),
    ofRepository("remarks").addColumn("spent", "integer", required).addColumn("remark", "text", required),
    schema.createIndex("remarks_by_repository").on("remarks").columns(["forge", "forge_path", "spent", "at"]),
  ];
  for (const statement of statements) await statement.execute();
}
