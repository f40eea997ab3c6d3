import { type RawBuilder, type SelectQueryBuilder, type SqlBool, sql } from "kysely";
import type { RunRequest } from "../domain/run.js";
import type { RunFacts } from "../domain/run-facts.js";
import type { FactFilter, FactStore, ListedFacts } from "../ports/dashboard-store.js";
import { inChunks } from "./chunks.js";
import { clock } from "./dialect.js";
import { deriveFacts, searchable } from "./fact-rows.js";
import { parseStored } from "./stored-json.js";
import type { Database, Tables } from "./tables.js";
import { transact } from "./transactions.js";

/** Between a run's creation and its first lease. */
const TAKE_UP_MS = 5000;

type Rows = SelectQueryBuilder<Tables, "run_facts", object>;

export function createFactStore(database: Database): FactStore {
  // A dry run has a page of its own, but is in no list or figure.
  const all = (): Rows => database.selectFrom("run_facts").where("dry_run", "=", 0);
  return {
    async catchUp() {
      const missing = await database
        .selectFrom("runs")
        .leftJoin("run_facts", "run_facts.run_id", "runs.id")
        .select("runs.id")
        .where("run_facts.run_id", "is", null)
        .orderBy("runs.id")
        .execute();
      for (const chunk of inChunks(missing)) {
        await transact(database, async (transaction) => {
          for (const { id } of chunk) await deriveFacts(transaction, id);
        });
      }
    },

    get: async (runId) => (await listed(database, database.selectFrom("run_facts").where("run_id", "=", runId), 1))[0],

    list({ before, limit, ...filter }) {
      const rows = matching(all(), filter);
      const later = before && sql<SqlBool>`(created_at, run_id) < (${before.createdAt}, ${before.id})`;
      return listed(database, later ? rows.where(later) : rows, limit);
    },

    async count(filter) {
      const { count } = await matching(all(), filter)
        .select(({ fn }) => fn.countAll<number>().as("count"))
        .executeTakeFirstOrThrow();
      return Number(count);
    },

    async changedSince(time) {
      const rows = await all().select(["run_id", "facts"]).where("changed_at", ">=", time).execute();
      return rows.map((row) => ({ id: row.run_id, facts: parseStored(row.facts) as RunFacts }));
    },

    async repositories() {
      // One step in the index for each repository, where `distinct` would have PostgreSQL read every run.
      const after = (repo: RawBuilder<unknown>) =>
        sql`(select min(repo) from run_facts where dry_run = 0 and repo > ${repo})`;
      const { rows } = await sql<{ name: string }>`
        with recursive found (name) as (
          select ${after(sql`''`)} union all select ${after(sql`name`)} from found where name is not null
        ) select name from found where name is not null`.execute(database);
      return rows.map(({ name }) => name).sort();
    },
  };
}

function matching(all: Rows, { kind, repos, phases, cause, search = "" }: FactFilter): Rows {
  let rows = all;
  if (repos?.length === 0 || phases?.length === 0) return rows.where(sql<SqlBool>`1 = 0`);
  if (kind) rows = rows.where("kind", "=", kind);
  if (repos) rows = rows.where("repo", "in", repos);
  if (phases) rows = rows.where("phase", "in", phases);
  if (cause !== undefined) rows = rows.where("cause", "=", cause);
  for (const word of searchable(search).split(/\s+/).filter(Boolean)) {
    rows = rows.where(sql<SqlBool>`search like ${`%${word.replace(/[!%_]/g, "!$&")}%`} escape '!'`);
  }
  return rows;
}

/** The page is chosen before the joins, so that they cost the same however many runs match. */
async function listed(database: Database, rows: Rows, limit: number): Promise<ListedFacts[]> {
  const page = rows
    .select(["run_id", "created_at"])
    .orderBy("created_at", "desc")
    .orderBy("run_id", "desc")
    .limit(limit);
  const found = await database
    .selectFrom(page.as("page"))
    .innerJoin("run_facts", "run_facts.run_id", "page.run_id")
    .innerJoin("runs", "runs.id", "page.run_id")
    .innerJoin("tasks", "tasks.id", "runs.task_id")
    .select(["runs.id", "facts", "phase", "title", "request", "reason", "served"])
    .select(sql<number>`lease_expires_at - ${clock(database)}`.as("leaseLeftMs"))
    .orderBy("page.created_at", "desc")
    .orderBy("page.run_id", "desc")
    .execute();
  return found.map(({ id, phase, title, reason, served, ...row }) => {
    const facts = parseStored(row.facts) as RunFacts;
    const isLeft = !served && row.leaseLeftMs < 0 && facts.at + TAKE_UP_MS < Date.now();
    const { requestedBy } = parseStored(row.request) as RunRequest;
    const interrupted = facts.status === "active" && isLeft;
    return { id, facts, phase, title, requestedBy, reason: reason ?? undefined, interrupted };
  });
}
