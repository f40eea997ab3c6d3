import type { ColumnDefinitionBuilder, Kysely } from "kysely";

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export async function createFleetTables({ schema }: Kysely<unknown>): Promise<void> {
  const keyed = (table: string, key: string) =>
    schema.createTable(table).addColumn(key, "text", (column) => required(column).primaryKey());

  const statements = [
    keyed("claims", "name").addColumn("holder", "text", required).addColumn("expires_at", "bigint", required),
    keyed("workers", "id")
      .addColumn("version", "text", required)
      .addColumn("runs", "integer", required)
      .addColumn("reviews", "integer", required)
      .addColumn("expires_at", "bigint", required),
    keyed("turns", "run_id")
      .addColumn("queue", "text", required)
      .addColumn("taker", "text")
      .addColumn("calls", "integer", required)
      .addColumn("call_at", "bigint", required),
    keyed("outages", "name")
      .addColumn("reason", "text", required)
      .addColumn("failures", "integer", required)
      .addColumn("ends_at", "bigint", required),
    keyed("request_counts", "caller").addColumn("minute", "bigint", required).addColumn("count", "integer", required),
  ];
  for (const statement of statements) await statement.execute();
}
