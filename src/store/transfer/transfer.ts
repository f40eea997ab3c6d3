import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { sql } from "kysely";
import { PullwrightError } from "../../domain/errors.js";
import type { Inspection, Loaded, RowCounts, StateTransfer } from "../../ports/state-transfer.js";
import type { Bucket } from "../bucket.js";
import { NO_LEASE } from "../leases.js";
import { createSqlStore } from "../sql-store.js";
import { openSqlite } from "../sqlite.js";
import type { Database } from "../tables.js";
import { inSnapshot } from "../transactions.js";
import { copyTables } from "./copy.js";
import { snapshotSqlite, withScratchFile, writeWhole } from "./files.js";
import { countRows, readLayout, untyped } from "./layout.js";

export interface TransferParts {
  /** The state folder's. */
  readonly sqliteFile: string;
  /** Where PostgreSQL is the store. */
  readonly openPostgres?: () => Promise<Database>;
  readonly bucket?: Bucket;
}

export function createStateTransfer({ sqliteFile, openPostgres, bucket }: TransferParts): StateTransfer {
  const openStore = openPostgres ?? (() => openSqlite(sqliteFile));

  const load = <Findings>(source: Database, inspect: Inspection<Findings>, signal: AbortSignal) =>
    using(openStore(), (target) =>
      target.transaction().execute(async (copy): Promise<Loaded<Findings>> => {
        const tables = await copyTables(untyped(source), untyped(copy), signal);
        // Whoever held a run works on the source, so nobody need wait for that lease to run out.
        await copy.updateTable("runs").set(NO_LEASE).where("lease_holder", "is not", null).execute();
        // Without statistics, the first queries on large tables would be planned as if they were empty.
        if (openPostgres) await sql`analyze ${sql.join(Object.keys(tables).map(sql.table))}`.execute(copy);
        const findings = await inspect(createSqlStore(copy, bucket), createSqlStore(source, bucket));
        signal.throwIfAborted();
        return { tables, findings };
      }),
    );

  return {
    backUp: async (file, signal) =>
      writeWhole(file, async (partial) => {
        if (!openPostgres) snapshotSqlite(sqliteFile, partial, { isLive: true });
        return using(openSqlite(partial), async (backup) => {
          const tables = await (openPostgres
            ? using(openPostgres(), (source) => copyLive(source, backup, signal))
            : countAll(backup));
          // So that it is one file, and can be read where nothing can be written.
          await sql`pragma journal_mode = delete`.execute(backup);
          return tables;
        });
      }),

    restore: (file, inspect, signal) =>
      withScratchFile(dirname(sqliteFile), (migrated) => {
        snapshotSqlite(file, migrated);
        return using(openSqlite(migrated), (source) => load(source, inspect, signal));
      }),

    async move(inspect, signal) {
      if (!openPostgres) {
        const cure = "Set fleet.postgres.url or PULLWRIGHT_POSTGRES_URL to a new database.";
        throw new PullwrightError("config", "No PostgreSQL database is set to move the state into.", cure);
      }
      if (!existsSync(sqliteFile)) {
        const cure = "Set PULLWRIGHT_HOME to the state folder that holds it.";
        throw new PullwrightError("usage", `There is no ${sqliteFile} to move.`, cure);
      }
      return using(openSqlite(sqliteFile, { alone: true }), (source) => load(source, inspect, signal));
    },
  };
}

const copyLive = (source: Database, target: Database, signal: AbortSignal): Promise<RowCounts> =>
  inSnapshot(source, (moment) =>
    target.transaction().execute((copy) => copyTables(untyped(moment), untyped(copy), signal)),
  );

async function countAll(database: Database): Promise<RowCounts> {
  const counts: Record<string, number> = {};
  for (const { name } of await readLayout()) counts[name] = await countRows(untyped(database), name);
  return counts;
}

async function using<Result>(opening: Promise<Database>, use: (database: Database) => Promise<Result>) {
  const database = await opening;
  try {
    return await use(database);
  } finally {
    await database.destroy();
  }
}
