import { sql } from "kysely";
import { PullwrightError } from "../domain/errors.js";
import type { Signal } from "../domain/run.js";
import type { Inbox } from "../ports/store.js";
import { addJobsOfRun } from "./agenda.js";
import { locking } from "./dialect.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";
import { transact } from "./transactions.js";

export function createInbox(database: Database): Inbox {
  return {
    async post(runId, { id, signal }) {
      const position = sql<number>`(select count(*) from inbox where run_id = ${runId})`;
      await transact(
        database,
        async (transaction) => {
          await refuseIfExpired(transaction, runId);
          const { numInsertedOrUpdatedRows } = await transaction
            .insertInto("inbox")
            .values({ run_id: runId, id, position, signal: JSON.stringify(signal) })
            .onConflict((conflict) => conflict.doNothing())
            .executeTakeFirstOrThrow();
          if (numInsertedOrUpdatedRows) await addJobsOfRun(transaction, runId, ["run"]);
        },
        { isRepeatable: true },
      );
    },

    async pending(runId) {
      const rows = await database
        .selectFrom("inbox")
        .select(["id", "signal"])
        .where("run_id", "=", runId)
        .where("received_seq", "is", null)
        .orderBy("position")
        .execute();
      return rows.map(({ id, signal }) => ({ id, signal: parseStored(signal) as Signal }));
    },
  };
}

/** Locks the run, so that no two items share a position, and none arrives while retention looks at the inbox. */
async function refuseIfExpired(transaction: Database, runId: string): Promise<void> {
  const row = transaction.selectFrom("runs").select("expired").where("id", "=", runId);
  const run = await locking(transaction, row).executeTakeFirst();
  if (!run?.expired) return;
  const cure = "Give its ticket to `pullwright run --again`.";
  throw new PullwrightError("usage", `Run ${runId} is past \`audit.retentionDays\`, and cannot go on.`, cure);
}
