import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type QueryResult,
  type TransactionSettings,
} from "kysely";
import type pg from "pg";
import { errorCode, PullwrightError } from "../../domain/errors.js";
import { storable } from "../dialect.js";
import { ConnectionLost } from "../transactions.js";
import { isPassing, type Pool } from "./pool.js";

/** A process that is frozen or cut off in a transaction would keep its locks, the audit log's among them, for good. */
const LONGEST_SILENCE = "10s";
const SILENT_TOO_LONG = "25P03";
/** After a failover, an old connection may lead to what is now a standby. */
const READ_ONLY = "25006";
const MOST_READS = 3;

const CURES: Readonly<Record<string, string>> = {
  "42501": "Make the URL's user the owner of the database.",
  "54000": "A name, such as a repository's path, must be under 2,000 bytes.",
  "53100": "Give the database more room, or set audit.retentionDays.",
};

class Connection implements DatabaseConnection {
  isInTransaction = false;
  /** Undefined once it is lost. */
  private client: pg.PoolClient | undefined;

  constructor(
    private readonly pool: Pool,
    client: pg.PoolClient,
  ) {
    this.client = client;
  }

  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    const mayRepeat = query.query.kind === "SelectQueryNode" && !this.isInTransaction;
    for (let tries = 1; ; tries++) {
      try {
        return await this.send(query);
      } catch (error) {
        if (!(error instanceof ConnectionLost) || !mayRepeat || tries === MOST_READS) throw error;
        this.client = await this.pool.take();
      }
    }
  }

  streamQuery(): never {
    throw new Error("The store reads in pages, and streams nothing.");
  }

  release(): void {
    this.client?.release();
  }

  private async send<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    if (!this.client) throw new ConnectionLost(this.pool.where, "it closed during a transaction");
    try {
      const values = parameters.map((value) => (typeof value === "string" ? storable(value) : value));
      const { rows = [], rowCount } = await this.client.query(sql, values);
      return { rows, numAffectedRows: BigInt(rowCount ?? 0) };
    } catch (cause) {
      const code = errorCode(cause) ?? "";
      if (isPassing(cause) || code === SILENT_TOO_LONG || code === READ_ONLY) {
        this.client?.release(true);
        this.client = undefined;
        throw new ConnectionLost(this.pool.where, cause);
      }
      if (!CURES[code]) throw cause;
      const message = `PostgreSQL at ${this.pool.where} refused: ${(cause as Error).message}.`;
      throw new PullwrightError("store", message, CURES[code], { cause });
    }
  }
}

/** Kysely's own driver would hand a broken connection back to the pool, and let a failed rollback hide its cause. */
class PoolDriver implements Driver {
  constructor(private readonly pool: Pool) {}

  async init(): Promise<void> {}

  async acquireConnection(): Promise<Connection> {
    return new Connection(this.pool, await this.pool.take());
  }

  /** The settings are the transaction's own, not the session's, so they pass through a pooler. */
  async beginTransaction(connection: Connection, { isolationLevel }: TransactionSettings): Promise<void> {
    connection.isInTransaction = true;
    const begin = `begin isolation level ${isolationLevel ?? "read committed"}`;
    const limit = `set local idle_in_transaction_session_timeout = '${LONGEST_SILENCE}'`;
    await connection.executeQuery(CompiledQuery.raw(`${begin}; ${limit}`));
  }

  async commitTransaction(connection: Connection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("commit"));
  }

  async rollbackTransaction(connection: Connection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("rollback")).catch((error: unknown) => {
      if (!(error instanceof ConnectionLost)) throw error;
    });
  }

  async releaseConnection(connection: Connection): Promise<void> {
    connection.release();
  }

  destroy(): Promise<void> {
    return this.pool.close();
  }
}

export const dialectOver = (pool: Pool): Dialect => ({
  createDriver: () => new PoolDriver(pool),
  createAdapter: () => new PostgresAdapter(),
  createQueryCompiler: () => new PostgresQueryCompiler(),
  createIntrospector: (database) => new PostgresIntrospector(database),
});
