import { type Kysely, sql } from "kysely";
import { PullwrightError } from "../domain/errors.js";
import { isPostgres, takeTurn } from "./dialect.js";
import { createRunTables } from "./migrations/001-runs.js";
import { createServiceTables } from "./migrations/002-service.js";
import { createDashboardTables } from "./migrations/003-dashboard.js";
import { createReviewTables } from "./migrations/004-reviews.js";
import { createAuditTables } from "./migrations/005-audit.js";
import { createEvaluationTables } from "./migrations/006-evaluations.js";
import { createCampaignTables } from "./migrations/007-campaigns.js";
import { createRolloutTables } from "./migrations/008-rollouts.js";
import { createFleetTables } from "./migrations/009-fleet.js";
import { createArtifactTables } from "./migrations/010-artifacts.js";
import { transact } from "./transactions.js";

type Migration = (database: Kysely<unknown>) => Promise<void>;

/** A database's version is the number of these that it has had. Only ever append. */
export const MIGRATIONS: readonly Migration[] = [
  createRunTables,
  createServiceTables,
  createDashboardTables,
  createReviewTables,
  createAuditTables,
  createEvaluationTables,
  createCampaignTables,
  createRolloutTables,
  createFleetTables,
  createArtifactTables,
];

/**
 * Kysely's own migrator takes no lock and no transaction on SQLite, so two first commands could collide and a
 * kill could leave half a schema. Here all pending migrations share one write transaction, for which replicas that
 * start together take turns.
 */
export async function migrate(database: Kysely<unknown>): Promise<void> {
  if ((await isKnown(database)) && (await versionOf(database)) === MIGRATIONS.length) return;
  await transact(database, async (transaction) => {
    await takeTurn(transaction, "migrations");
    await sql`create table if not exists migrations (version integer primary key)`.execute(transaction);
    let version = await versionOf(transaction);
    for (const migration of MIGRATIONS.slice(version)) {
      await migration(transaction);
      await sql`insert into migrations (version) values (${++version})`.execute(transaction);
    }
  });
}

async function isKnown(database: Kysely<unknown>): Promise<boolean> {
  const query = isPostgres(database)
    ? sql`select 1 where to_regclass('migrations') is not null`
    : sql`select 1 from sqlite_master where name = 'migrations'`;
  return (await query.execute(database)).rows.length > 0;
}

async function versionOf(database: Kysely<unknown>): Promise<number> {
  const { rows } = await sql<{ version: number | null }>`select max(version) as version from migrations`.execute(
    database,
  );
  const version = rows[0]?.version ?? 0;
  if (version <= MIGRATIONS.length) return version;
  const [what, cure] = isPostgres(database)
    ? ["database", "Upgrade Pullwright on this machine too."]
    : ["state folder", "Upgrade Pullwright, or set PULLWRIGHT_HOME to another folder."];
  throw new PullwrightError("config", `The ${what} was written by a newer Pullwright.`, cure);
}
