import type { Judgement } from "../domain/evaluation-report.js";
import type { JudgementStore } from "../ports/rollouts.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";

export function createJudgementStore(database: Database): JudgementStore {
  return {
    async put(evaluationId, given) {
      const judgement = JSON.stringify(given);
      await database
        .insertInto("judgements")
        .values({ evaluation_id: evaluationId, run_id: given.runId, judged_by: given.by, judgement })
        .onConflict((conflict) => conflict.columns(["evaluation_id", "run_id", "judged_by"]).doUpdateSet({ judgement }))
        .execute();
    },

    async list(evaluationId) {
      const query = database.selectFrom("judgements").select("judgement").where("evaluation_id", "=", evaluationId);
      return (await query.execute()).map(({ judgement }) => parseStored(judgement) as Judgement);
    },
  };
}
