import { setImmediate as breathe } from "node:timers/promises";
import { sql } from "kysely";
import { PullwrightError } from "../../domain/errors.js";
import { plural } from "../../domain/text.js";
import type { RowCounts } from "../../ports/state-transfer.js";
import { isPostgres } from "../dialect.js";
import { type AnyDatabase, countRows, type Row, readLayout, type Table } from "./layout.js";

const ROWS_A_PAGE = 200;
/** One file can be many megabytes. */
const FILES_A_PAGE = 8;

/** Copies every table into an empty store, and counts both sides. Call it with a transaction on each. */
export async function copyTables(source: AnyDatabase, target: AnyDatabase, signal: AbortSignal): Promise<RowCounts> {
  const tables = await readLayout();
  for (const side of [source, target].filter(isPostgres)) {
    // Each side waits while the other works.
    await sql`set local idle_in_transaction_session_timeout = 0`.execute(side);
  }
  await claimEmpty(target, tables);
  const counts: Record<string, number> = {};
  for (const table of tables) {
    const { name } = table;
    for await (const page of pagesOf(source, table)) {
      await breathe();
      signal.throwIfAborted();
      await target
        .insertInto(name)
        .values(page.map(conforming(table)))
        .execute();
    }
    const [had, has] = [await countRows(source, name), await countRows(target, name)];
    if (had !== has) throw new PullwrightError("store", `The copy of ${name} has ${plural(has, "row")}, not ${had}.`);
    counts[name] = has;
  }
  return counts;
}

async function claimEmpty(target: AnyDatabase, tables: readonly Table[]): Promise<void> {
  if (isPostgres(target)) {
    await sql`lock table ${sql.join(tables.map(({ name }) => sql.table(name)))} in exclusive mode`.execute(target);
  }
  const used: string[] = [];
  for (const { name, rowsWhenNew } of tables) {
    if ((await countRows(target, name)) > rowsWhenNew) used.push(name);
  }
  if (used.length > 0) {
    const cure = isPostgres(target)
      ? "Name a new database, and start no server or worker on it until the copy is done."
      : "Move pullwright.db and its -wal and -shm files aside, or set PULLWRIGHT_HOME to a new folder.";
    throw new PullwrightError("usage", `The store to copy into is not empty: it has rows in ${used.join(", ")}.`, cure);
  }
  for (const { name } of tables.filter(({ rowsWhenNew }) => rowsWhenNew > 0)) await target.deleteFrom(name).execute();
}

/** SQLite lets a fraction into a column of whole numbers, and PostgreSQL does not. */
const conforming =
  ({ columns }: Table) =>
  (row: Row): Row =>
    Object.fromEntries(
      columns.map(({ name, type }) => {
        const value = row[name];
        return [name, typeof value === "number" && type.includes("int") ? Math.round(value) : value];
      }),
    );

async function* pagesOf(source: AnyDatabase, { name, columns }: Table): AsyncGenerator<Row[]> {
  const size = sql.lit(columns.some(({ type }) => type === "bytea") ? FILES_A_PAGE : ROWS_A_PAGE);
  const table = sql.table(name);
  const byCursor = isPostgres(source);
  if (byCursor) await sql`declare copying no scroll cursor for select * from ${table}`.execute(source);
  for (let after: unknown = Number.MIN_SAFE_INTEGER; ; ) {
    const next = byCursor
      ? sql<Row>`fetch ${size} from copying`
      : sql<Row>`select rowid as copied_up_to, * from ${table} where rowid > ${after} order by rowid limit ${size}`;
    const { rows } = await next.execute(source);
    if (rows.length === 0) break;
    yield rows;
    after = rows.at(-1)?.copied_up_to;
  }
  if (byCursor) await sql`close copying`.execute(source);
}
