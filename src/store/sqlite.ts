import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { Kysely } from "kysely";
import { errorCode, explain, PullwrightError } from "../domain/errors.js";
import type { Store } from "../ports/store.js";
import type { Bucket } from "./bucket.js";
import { migrate } from "./migrate.js";
import { createSqlStore } from "./sql-store.js";
import { PatientSqliteDialect } from "./sqlite-dialect.js";
import { explainSqlite } from "./sqlite-faults.js";
import type { Database, Tables } from "./tables.js";

const BUSY_TIMEOUT_MS = 15_000;

export async function openSqliteStore(file: string, bucket?: Bucket): Promise<Store> {
  return createSqlStore(await openSqlite(file), bucket);
}

/** `alone` keeps every other process out, and fails if one has the file open. */
export async function openSqlite(file: string, { alone = false } = {}): Promise<Database> {
  let connection: Sqlite.Database | undefined;
  try {
    connection = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
    if (alone) lockOthersOut(connection);
    await enableWriteAheadLog(connection);
    // An effect follows the record of its intent, so the record must be on disk by then.
    connection.pragma("synchronous = FULL");
    connection.pragma("foreign_keys = ON");
    const database = new Kysely<Tables>({ dialect: new PatientSqliteDialect(connection) });
    await migrate(database as Kysely<unknown>);
    return database;
  } catch (error) {
    connection?.close();
    const fault = explainSqlite(file, error);
    if (!errorCode(fault)?.startsWith("SQLITE_")) throw fault;
    const cure = "Check that it is Pullwright's, and that no other program holds it.";
    throw new PullwrightError("store", `The database ${file} cannot be opened: ${explain(error)}.`, cure);
  }
}

function lockOthersOut(connection: Sqlite.Database): void {
  connection.pragma("busy_timeout = 0");
  connection.pragma("locking_mode = EXCLUSIVE");
  try {
    connection.exec("begin exclusive; commit");
  } catch (error) {
    if (errorCode(error) !== "SQLITE_BUSY") throw error;
    const cure = "Stop `pullwright serve` and any other command that uses this state folder. Their runs are kept.";
    throw new PullwrightError("usage", `Another process has ${connection.name} open.`, cure);
  }
}

/** SQLite does not wait for a lock when it changes the journal mode, and two first commands can race here. */
async function enableWriteAheadLog(connection: Sqlite.Database): Promise<void> {
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ; await sleep(20)) {
    try {
      connection.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (errorCode(error) !== "SQLITE_BUSY" || Date.now() > deadline) throw error;
    }
  }
}
