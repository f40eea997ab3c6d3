import type { ColumnDefinitionBuilder, Kysely } from "kysely";

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export async function createEvaluationTables({ schema }: Kysely<unknown>): Promise<void> {
  const statements = [
    schema.alterTable("run_facts").addColumn("dry_run", "integer", (column) => required(column).defaultTo(0)),
    schema
      .createTable("evaluations")
      .addColumn("id", "text", (column) => required(column).primaryKey())
      .addColumn("request_key", "text", (column) => column.unique())
      .addColumn("k", "integer", required)
      .addColumn("created_at", "bigint", required)
      .addColumn("evaluation", "text", required),
    schema
      .createTable("evaluation_attempts")
      .addColumn("evaluation_id", "text", (column) => required(column).references("evaluations.id"))
      .addColumn("task_id", "text", required)
      .addColumn("number", "integer", required)
      .addColumn("attempt", "text", required)
      .addPrimaryKeyConstraint("evaluation_attempts_key", ["evaluation_id", "task_id", "number"]),
  ];
  for (const statement of statements) await statement.execute();
}
