import { randomInt } from "node:crypto";
import { type ExpressionBuilder, sql } from "kysely";
import type { RunRequest } from "../domain/run.js";
import { type Agenda, type JobName, reviewJob } from "../ports/agenda.js";
import { inChunks, inLockOrder } from "./chunks.js";
import { clock } from "./dialect.js";
import { queuedRunOf, selectQueuedRuns } from "./queued-runs.js";
import { parseStored } from "./stored-json.js";
import type { Database, Tables } from "./tables.js";

const JOB = ["kind", "lane", "key", "version", "failures"] as const;

const named =
  ({ kind, lane, key }: JobName) =>
  (where: ExpressionBuilder<Tables, "jobs">) =>
    where.and({ kind, lane, key });

export function createAgenda(database: Database): Agenda {
  return {
    add: (jobs) => addJobs(database, jobs),

    wake: (runId) => addJobsOfRun(database, runId, ["run"]),

    get: (name) => database.selectFrom("jobs").select(JOB).where(named(name)).executeTakeFirst(),

    due: (kind, lane, limit) =>
      database
        .selectFrom("jobs")
        .select(JOB)
        .where((where) => where.and({ kind, lane }))
        .where("due_at", "<=", clock(database))
        .orderBy("due_at")
        .limit(limit)
        .execute(),

    async dueRuns() {
      const rows = await selectQueuedRuns(database)
        .innerJoin("jobs", "jobs.key", "runs.id")
        .where("jobs.kind", "=", "run")
        .where("jobs.due_at", "<=", clock(database))
        .orderBy("jobs.due_at")
        .execute();
      return rows.map(queuedRunOf);
    },

    async settle(job, next) {
      if (!next) {
        await database.deleteFrom("jobs").where(named(job)).where("version", "=", job.version).execute();
        return;
      }
      const later = clock(database, next.at - Date.now());
      const due_at = sql<number>`case when version = ${job.version} then ${later} else due_at end`;
      await database.updateTable("jobs").set({ due_at, failures: next.failures }).where(named(job)).execute();
    },
  };
}

export async function addJobs(database: Database, jobs: readonly JobName[]): Promise<void> {
  // Not 0: one process may still hold an earlier job of this name, which another has since done and removed.
  const version = randomInt(2 ** 30);
  // PostgreSQL refuses a statement that would update one row twice.
  const distinct = new Map(jobs.map(({ kind, lane, key }) => [JSON.stringify([kind, lane, key]), { kind, lane, key }]));
  for (const chunk of inChunks(inLockOrder([...distinct], ([name]) => name))) {
    await database
      .insertInto("jobs")
      .values(chunk.map(([, job]) => ({ ...job, due_at: clock(database), version, failures: 0 })))
      .onConflict((conflict) =>
        conflict.columns(["kind", "lane", "key"]).doUpdateSet({
          due_at: sql`case when jobs.due_at < excluded.due_at then jobs.due_at else excluded.due_at end`,
          version: sql`jobs.version + 1`,
        }),
      )
      .execute();
  }
}

/** Does nothing for a run that is not served. */
export async function addJobsOfRun(
  database: Database,
  runId: string,
  kinds: readonly ("run" | "status" | "notify")[],
): Promise<void> {
  const run = await database
    .selectFrom("runs")
    .select(["kind", "status", "request", "forge", "tracker", "ticket_id"])
    .where("id", "=", runId)
    .where("served", "=", 1)
    .executeTakeFirst();
  if (!run) return;
  const { dryRun } = parseStored(run.request) as RunRequest;
  const jobs = kinds.flatMap((kind): JobName[] => {
    if (dryRun && kind !== "run") return [];
    if (run.kind === "review" && kind !== "run") return run.status === "ended" ? postingOf(run.request) : [];
    if (kind !== "status") return [{ kind, lane: kind === "run" ? (run.forge ?? "") : "", key: runId }];
    return run.tracker && run.ticket_id ? [{ kind, lane: run.tracker, key: run.ticket_id }] : [];
  });
  await addJobs(database, jobs);
}

/** People hear of a review on its pull request, and nowhere else. */
function postingOf(request: string): JobName[] {
  const { forge, review } = parseStored(request) as RunRequest;
  return forge && review?.pullRequest ? [reviewJob(forge, review.pullRequest.number)] : [];
}
