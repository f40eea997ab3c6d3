import type { ColumnDefinitionBuilder, Kysely } from "kysely";

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export async function createRolloutTables({ schema }: Kysely<unknown>): Promise<void> {
  const statements = [
    schema
      .createTable("judgements")
      .addColumn("evaluation_id", "text", (column) => required(column).references("evaluations.id"))
      .addColumn("run_id", "text", required)
      .addColumn("judged_by", "text", required)
      .addColumn("judgement", "text", required)
      .addPrimaryKeyConstraint("judgements_key", ["evaluation_id", "run_id", "judged_by"]),
    schema
      .createTable("trials")
      .addColumn("run_id", "text", (column) => required(column).primaryKey().references("runs.id"))
      .addColumn("rollout_key", "text", required)
      .addColumn("position", "integer")
      .addColumn("result", "text"),
    schema.createIndex("trials_by_rollout").on("trials").column("rollout_key"),
    schema
      .createTable("withdrawals")
      .addColumn("rollout_key", "text", (column) => required(column).primaryKey())
      .addColumn("withdrawal", "text", required),
  ];
  for (const statement of statements) await statement.execute();
}
