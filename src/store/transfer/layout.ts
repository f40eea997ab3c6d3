import { type Kysely, sql } from "kysely";
import type { FleetTables } from "../fleet/tables.js";
import { openSqlite } from "../sqlite.js";
import type { Database } from "../tables.js";

export type Row = Record<string, unknown>;
export type AnyDatabase = Kysely<Record<string, Row>>;

export interface Table {
  readonly name: string;
  readonly columns: readonly { readonly name: string; readonly type: string }[];
  /** The rows that migrations put in it. */
  readonly rowsWhenNew: number;
}

/** These say what the processes of one fleet are doing just now, and mean nothing in a copy. */
const OF_LIVE_PROCESSES: readonly (keyof FleetTables)[] = ["claims", "workers", "turns", "outages", "request_counts"];

export const untyped = (database: Database): AnyDatabase => database as unknown as AnyDatabase;

/** Every table that the migrations make, each after those that it refers to. A new one needs no mention here. */
export async function readLayout(): Promise<Table[]> {
  const model = untyped(await openSqlite(":memory:"));
  const rowsOf = async <Found>(query: ReturnType<typeof sql<Found>>) => (await query.execute(model)).rows;
  const tables = new Map<string, Table>();
  const seen = new Set(["migrations", ...OF_LIVE_PROCESSES]);

  async function add(name: string): Promise<void> {
    if (seen.has(name)) return;
    seen.add(name);
    const parents = await rowsOf(sql<{ table: string }>`select "table" from pragma_foreign_key_list(${name})`);
    for (const { table } of parents) await add(table);
    const columns = await rowsOf(
      sql<Table["columns"][number]>`select name, lower(type) as type from pragma_table_info(${name})`,
    );
    tables.set(name, { name, columns, rowsWhenNew: await countRows(model, name) });
  }

  try {
    for (const { name } of await model.introspection.getTables()) await add(name);
    return [...tables.values()];
  } finally {
    await model.destroy();
  }
}

export async function countRows(database: AnyDatabase, table: string): Promise<number> {
  const counting = database.selectFrom(table).select(({ fn }) => fn.countAll<number>().as("count"));
  return (await counting.executeTakeFirstOrThrow()).count;
}
