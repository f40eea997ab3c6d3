import type Sqlite from "better-sqlite3";

export type Row = Record<string, unknown>;

export const schemaOf = (database: Sqlite.Database) =>
  database.prepare("select name, sql from sqlite_master where tbl_name != 'migrations' order by name").all();

export function rowsOf(database: Sqlite.Database): Record<string, Row[]> {
  const names = database.prepare<[], string>("select name from sqlite_master where type = 'table'").pluck().all();
  return Object.fromEntries(names.map((name) => [name, database.prepare<[], Row>(`select * from "${name}"`).all()]));
}

export const textOf = (tables: Record<string, Row[]>): string =>
  Object.values(tables)
    .flat()
    .flatMap((row) => Object.values(row).map(String))
    .join("\n");

/** The tables that lack a row of `was`. Each may have gained rows and columns. */
export function tablesWithLosses(was: Record<string, Row[]>, now: Record<string, Row[]>): string[] {
  return Object.entries(was).flatMap(([name, rows]) => {
    const columns = Object.keys(rows[0] ?? {});
    const keyOf = (row: Row) => JSON.stringify(columns.map((column) => row[column]));
    const kept = new Set(now[name]?.map(keyOf));
    return rows.every((row) => kept.has(keyOf(row))) ? [] : name;
  });
}
