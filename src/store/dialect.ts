import { type Kysely, PostgresAdapter, type RawBuilder, type SelectQueryBuilder, sql } from "kysely";

/** What differs between SQLite, where one transaction writes at a time, and PostgreSQL, where many do. */
export const isPostgres = <Tables>(database: Kysely<Tables>): boolean =>
  database.getExecutor().adapter instanceof PostgresAdapter;

/** The database's time in milliseconds, plus `laterMs`. The clocks of a fleet's hosts need not agree. */
export function clock<Tables>(database: Kysely<Tables>, laterMs = 0): RawBuilder<number> {
  const later = Math.round(laterMs);
  if (!isPostgres(database)) return sql`${Date.now() + later}`;
  return sql`((extract(epoch from statement_timestamp()) * 1000)::bigint + ${later})`;
}

/** For an order that is the same everywhere: PostgreSQL sorts text by the rules of its database's language. */
export const byBytes = <Tables>(database: Kysely<Tables>, column: string): RawBuilder<string> =>
  isPostgres(database) ? sql`${sql.ref(column)} collate "C"` : sql.ref(column);

/** Until the transaction ends, others wait to change the selected rows, or to lock them likewise. */
export function locking<Tables, From extends keyof Tables, Row>(
  transaction: Kysely<Tables>,
  rows: SelectQueryBuilder<Tables, From, Row>,
): SelectQueryBuilder<Tables, From, Row> {
  return isPostgres(transaction) ? rows.forNoKeyUpdate() : rows;
}

/** Until the transaction ends, no other gets past this call with the same name. */
export async function takeTurn<Tables>(transaction: Kysely<Tables>, name: string): Promise<void> {
  if (!isPostgres(transaction)) return;
  await sql`select pg_advisory_xact_lock(hashtextextended(${`pullwright ${name}`}, 0))`.execute(transaction);
}

/** PostgreSQL's text cannot hold NUL, and UTF-8 cannot hold half a character. JSON escapes both, and so keeps them. */
export const storable = (text: string): string => text.toWellFormed().replaceAll("\0", "\uFFFD");
