import { sql } from "kysely";
import { NOBODY_ASKED } from "../domain/audit.js";
import type { TrialResult, Withdrawal } from "../domain/rollout.js";
import type { RunRequest } from "../domain/run.js";
import type { RolloutStore } from "../ports/rollouts.js";
import { addJobs } from "./agenda.js";
import { addAuditNote } from "./audit-notes.js";
import { takeTurn } from "./dialect.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";
import { transact } from "./transactions.js";

export async function addTrial(transaction: Database, runId: string, { rollout }: RunRequest): Promise<void> {
  if (!rollout) return;
  await transaction.insertInto("trials").values({ run_id: runId, rollout_key: rollout.key }).execute();
  await addJobs(transaction, [{ kind: "trial", lane: "", key: runId }]);
}

export function createRolloutStore(database: Database): RolloutStore {
  return {
    async trials(key) {
      const rows = await database
        .selectFrom("trials")
        .innerJoin("runs", "runs.id", "trials.run_id")
        .innerJoin("tasks", "tasks.id", "runs.task_id")
        .select(["trials.run_id", "trials.result", "runs.request", "tasks.title"])
        .where("rollout_key", "=", key)
        .orderBy(sql`case when trials.position is null then 1 else 0 end`)
        .orderBy("trials.position")
        .orderBy("runs.created_at")
        .orderBy("trials.run_id")
        .execute();
      return rows.flatMap(({ run_id: runId, title, ...row }) => {
        const { repo, rollout: enrolment } = parseStored(row.request) as RunRequest;
        const result = row.result === null ? undefined : (parseStored(row.result) as TrialResult);
        return enrolment ? { runId, repo, title, enrolment, result } : [];
      });
    },

    async settle(runId, result) {
      // A count and not a time, so that no replica's clock can put a result before those that were already judged.
      const position = sql<number>`(select count(earlier.result) from trials as earlier
        where earlier.rollout_key = trials.rollout_key)`;
      await transact(database, async (transaction) => {
        await takeTurn(transaction, "settling trials");
        await transaction
          .updateTable("trials")
          .set({ result: JSON.stringify(result), position })
          .where("run_id", "=", runId)
          .where("result", "is", null)
          .execute();
      });
    },

    withdraw: (key, withdrawal) =>
      transact(database, async (transaction) => {
        const added = await transaction
          .insertInto("withdrawals")
          .values({ rollout_key: key, withdrawal: JSON.stringify(withdrawal) })
          .onConflict((conflict) => conflict.doNothing())
          .returning("rollout_key")
          .executeTakeFirst();
        const note = {
          ...NOBODY_ASKED,
          action: "canary.withdrawn",
          target: key,
          detail: { reason: withdrawal.reason },
        };
        if (added) await addAuditNote(transaction, note);
      }),

    async withdrawal(key) {
      const query = database.selectFrom("withdrawals").select("withdrawal").where("rollout_key", "=", key);
      const row = await query.executeTakeFirst();
      return row && (parseStored(row.withdrawal) as Withdrawal);
    },
  };
}
