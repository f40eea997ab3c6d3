import type Sqlite from "better-sqlite3";
import { CompiledQuery, type DatabaseConnection, type Driver, SqliteDialect, SqliteDriver } from "kysely";
import { errorCode, PullwrightError } from "../domain/errors.js";
import { explainSqlite } from "./sqlite-faults.js";

export class PatientSqliteDialect extends SqliteDialect {
  constructor(private readonly database: Sqlite.Database) {
    super({ database });
  }

  override createDriver(): Driver {
    return new PatientDriver(this.database);
  }
}

class PatientDriver extends SqliteDriver {
  private patient: DatabaseConnection | undefined;

  constructor(private readonly database: Sqlite.Database) {
    super({ database });
  }

  override async acquireConnection(): Promise<DatabaseConnection> {
    const connection = await super.acquireConnection();
    this.patient ??= {
      executeQuery: (query) => this.inTurn(() => connection.executeQuery(query)),
      streamQuery: (query, size) => connection.streamQuery(query, size),
    };
    return this.patient;
  }

  /** A transaction that reads and then writes fails at once if another process wrote meanwhile, so each locks first. */
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("begin immediate"));
  }

  /** SQLite undoes a transaction by itself when the disk is full, and a second try would hide that cause. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    if (this.database.inTransaction) await super.rollbackTransaction(connection);
  }

  /** SQLite's lock has no queue, so among many writers one may wait long. That is no fault while the others get on. */
  private async inTurn<Result>(execute: () => Promise<Result>): Promise<Result> {
    for (let seen: unknown; ; ) {
      try {
        return await execute();
      } catch (error) {
        if (errorCode(error) !== "SQLITE_BUSY") throw explainSqlite(this.database.name, error);
        const version = this.database.pragma("data_version", { simple: true });
        if (version === seen) throw heldBySomeone(this.database.name);
        seen = version;
      }
    }
  }
}

const heldBySomeone = (file: string) =>
  new PullwrightError(
    "store",
    `Another process has locked the database ${file} and does nothing with it.`,
    "Let that process go on or end it, then repeat the command. Recorded work is kept.",
  );
