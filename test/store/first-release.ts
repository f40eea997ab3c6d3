import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import { createRunTables } from "../../src/store/migrations/001-runs.js";
import { temporaryFolder } from "../support/folders.js";
import { newRun } from "../support/runs.js";

/** A database that has had only the first migration, with the unfinished run a1. */
export async function writeFirstRelease(): Promise<string> {
  const file = join(temporaryFolder(), "state.db");
  const connection = new Sqlite(file);
  await createRunTables(new Kysely({ dialect: new SqliteDialect({ database: connection }) }));
  const { ticket, request } = newRun("a1");
  connection.exec(`
    create table migrations (version integer primary key); insert into migrations values (1);
    insert into tasks values ('t', 'Old', '${JSON.stringify(ticket)}');
    insert into runs values ('a1', 'fix', 't', 'a1', '${request.repo}', '${JSON.stringify(request)}',
      'active', 'work', null, null, 0, 1, 1.5, null, 0, 0);`);
  connection.close();
  return file;
}
