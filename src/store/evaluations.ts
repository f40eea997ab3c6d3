import { type SqlBool, sql } from "kysely";
import type { Attempt, Evaluation } from "../domain/evaluation.js";
import type { EvaluationStore } from "../ports/evaluations.js";
import { byBytes } from "./dialect.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";
import { transact } from "./transactions.js";

const evaluationOf = ({ evaluation, k }: { evaluation: string; k: number }): Evaluation => ({
  ...(parseStored(evaluation) as Evaluation),
  k,
});

export function createEvaluationStore(database: Database): EvaluationStore {
  const all = () => database.selectFrom("evaluations").select(["evaluation", "k"]);
  return {
    create: (key, evaluation, { supersede = false } = {}) =>
      transact(database, async (transaction) => {
        const { id, k, createdAt } = evaluation;
        if (supersede) {
          await transaction
            .updateTable("evaluations")
            .set({ request_key: null })
            .where("request_key", "=", key)
            .execute();
        }
        const larger = sql<number>`case when evaluations.k > excluded.k then evaluations.k else excluded.k end`;
        const row = await transaction
          .insertInto("evaluations")
          .values({ id, request_key: key, k, created_at: createdAt, evaluation: JSON.stringify(evaluation) })
          .onConflict((conflict) => conflict.column("request_key").doUpdateSet({ k: larger }))
          .returning(["evaluation", "k"])
          .executeTakeFirstOrThrow();
        return evaluationOf(row);
      }),

    get: async (id) => (await all().where("id", "=", id).execute()).map(evaluationOf)[0],

    async list({ idPrefix = "", limit }) {
      const rows = all().where(sql<SqlBool>`substr(id, 1, ${idPrefix.length}) = ${idPrefix}`);
      return (await rows.orderBy("created_at", "desc").orderBy("id", "desc").limit(limit).execute()).map(evaluationOf);
    },

    async addAttempt(attempt) {
      const { evaluationId, task, number } = attempt;
      await database
        .insertInto("evaluation_attempts")
        .values({ evaluation_id: evaluationId, task_id: task.id, number, attempt: JSON.stringify(attempt) })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    },

    async attempts(evaluationId) {
      const rows = await database
        .selectFrom("evaluation_attempts")
        .select("attempt")
        .where("evaluation_id", "=", evaluationId)
        .orderBy(byBytes(database, "task_id"))
        .orderBy("number")
        .execute();
      return rows.map(({ attempt }) => parseStored(attempt) as Attempt);
    },
  };
}
