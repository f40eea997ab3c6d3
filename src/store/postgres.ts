import { Kysely, sql } from "kysely";
import { PullwrightError } from "../domain/errors.js";
import type { Store } from "../ports/store.js";
import type { Bucket } from "./bucket.js";
import { migrate } from "./migrate.js";
import { dialectOver } from "./postgres/driver.js";
import { Pool, type PostgresOptions } from "./postgres/pool.js";
import { createSqlStore } from "./sql-store.js";
import type { Database, Tables } from "./tables.js";

export async function openPostgresStore(options: PostgresOptions, bucket?: Bucket): Promise<Store> {
  return createSqlStore(await openPostgres(options), bucket);
}

export async function openPostgres(options: PostgresOptions): Promise<Database> {
  const pool = new Pool(options);
  const database = new Kysely<Tables>({ dialect: dialectOver(pool) });
  try {
    await requireUtf8(database, pool.where);
    await migrate(database as Kysely<unknown>);
    return database;
  } catch (error) {
    await database.destroy();
    throw error;
  }
}

async function requireUtf8(database: Database, where: string): Promise<void> {
  const { encoding } = await database
    .selectNoFrom(sql<string>`current_setting('server_encoding')`.as("encoding"))
    .executeTakeFirstOrThrow();
  if (encoding === "UTF8") return;
  const cure = "Create it with `createdb --encoding UTF8 --template template0`.";
  throw new PullwrightError("config", `The database at ${where} is in ${encoding}, which cannot hold all text.`, cure);
}
