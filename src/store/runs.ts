import { type Expression, type ExpressionBuilder, type SqlBool, sql } from "kysely";
import { originHash } from "../domain/audit.js";
import { keyOf } from "../domain/digest.js";
import { NEW_RUN } from "../domain/progress.js";
import type { Run, RunRequest } from "../domain/run.js";
import type { Ticket } from "../domain/ticket.js";
import type { NewRun, RunFilter, RunStore } from "../ports/store.js";
import { addJobsOfRun } from "./agenda.js";
import { addAuditNote } from "./audit-notes.js";
import { takeTurn } from "./dialect.js";
import { deriveFacts, supersedeEarlier } from "./fact-rows.js";
import { readRecords } from "./records.js";
import { addTrial } from "./rollouts.js";
import { countBranchesInCi, countOpenPullRequests, selectOpenRuns } from "./served-runs.js";
import { spentOn, spentOnReviews } from "./spend.js";
import { parseStored } from "./stored-json.js";
import type { Database, Tables } from "./tables.js";
import { transact } from "./transactions.js";

type Condition = (where: ExpressionBuilder<Tables, "runs" | "tasks">) => Expression<SqlBool>;

export function createRunStore(database: Database): RunStore {
  return {
    create: (run, { supersede = false } = {}) =>
      transact(database, async (transaction) => {
        await takeTurn(transaction, `run key ${run.key}`);
        if (supersede) {
          await transaction.updateTable("runs").set({ request_key: null }).where("request_key", "=", run.key).execute();
        }
        const created = await insertUnlessKnown(transaction, run);
        const [stored] = await selectRuns(transaction, (where) => where("runs.request_key", "=", run.key), 1);
        if (!stored) throw new Error(`The run id ${run.id} is taken.`);
        if (created) await announce(transaction, run);
        return { run: stored, created };
      }),

    get: async (id) => (await selectRuns(database, (where) => where("runs.id", "=", id), 1))[0],

    withKey: async (key) => (await selectRuns(database, (where) => where("runs.request_key", "=", key), 1))[0],

    list: (filter) => selectRuns(database, matching(filter), filter.limit),

    records: (id) => readRecords(database, id),

    open: (forge) => selectOpenRuns(database, forge),

    openPullRequests: () => countOpenPullRequests(database),

    branchesInCi: () => countBranchesInCi(database),

    spentOn: (time) => spentOn(database, time),

    spentOnReviews: (forge, number) => spentOnReviews(database, forge, number),
  };
}

const originOf = ({ id, ticket, request }: NewRun): string =>
  originHash(id, JSON.stringify(ticket), JSON.stringify(request));

async function announce(transaction: Database, run: NewRun): Promise<void> {
  const { id, kind, request } = run;
  await supersedeEarlier(transaction, run);
  await deriveFacts(transaction, id);
  await addJobsOfRun(transaction, id, ["run", "status"]);
  await addTrial(transaction, id, request);
  const detail = { kind, repo: request.repo, seq: 0, hash: originOf(run) };
  await addAuditNote(transaction, { by: request.requestedBy, runId: id, action: "run.started", target: id, detail });
}

function matching({ idPrefix, repo, statuses, ticket, before }: RunFilter): Condition {
  return (where) =>
    where.and([
      ...(idPrefix ? [sql<SqlBool>`substr(runs.id, 1, ${idPrefix.length}) = ${idPrefix}`] : []),
      ...(repo === undefined ? [] : [where("runs.repo", "=", repo)]),
      ...(statuses ? [where.or(statuses.map((status) => where("runs.status", "=", status)))] : []),
      ...(ticket ? [where("runs.tracker", "=", ticket.tracker), where("runs.ticket_id", "=", ticket.id)] : []),
      ...(before ? [sql<SqlBool>`(runs.created_at, runs.id) < (${before.createdAt}, ${before.id})`] : []),
    ]);
}

async function insertUnlessKnown(database: Database, run: NewRun): Promise<boolean> {
  const { id, kind, key, ticket, request } = run;
  const taskId = keyOf(ticket);
  const now = Date.now();
  await database
    .insertInto("tasks")
    .values({ id: taskId, title: ticket.title, ticket: JSON.stringify(ticket) })
    // The update changes nothing, but keeps retention from removing the task before the run names it.
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ title: ticket.title }))
    .execute();
  const { numInsertedOrUpdatedRows } = await database
    .insertInto("runs")
    .values({
      id,
      kind,
      task_id: taskId,
      request_key: key,
      repo: request.repo,
      request: JSON.stringify(request),
      status: NEW_RUN.status,
      stage: NEW_RUN.stage,
      cost_usd: NEW_RUN.costUsd,
      created_at: now,
      updated_at: now,
      journal_hash: originOf(run),
      lease_epoch: 0,
      lease_expires_at: 0,
      served: request.served ? 1 : 0,
      forge: request.forge?.name,
      forge_path: request.forge?.path.toLowerCase(),
      tracker: request.tracked?.tracker,
      ticket_id: request.tracked?.id,
    })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirstOrThrow();
  return Boolean(numInsertedOrUpdatedRows);
}

async function selectRuns(database: Database, condition: Condition, limit: number): Promise<Run[]> {
  const rows = await database
    .selectFrom("runs")
    .innerJoin("tasks", "tasks.id", "runs.task_id")
    .selectAll("runs")
    .select("tasks.ticket")
    .where(condition)
    .orderBy("runs.created_at", "desc")
    .orderBy("runs.id", "desc")
    .limit(limit)
    .execute();
  return rows.map((row) => ({
    id: row.id,
    kind: row.kind,
    ticket: parseStored(row.ticket) as Ticket,
    request: parseStored(row.request) as RunRequest,
    status: row.status,
    stage: row.stage,
    finalStatus: row.final_status ?? undefined,
    reason: row.reason ?? undefined,
    costUsd: row.cost_usd,
    createdAt: row.created_at,
    updatedAt: row.updated_at,
  }));
}
