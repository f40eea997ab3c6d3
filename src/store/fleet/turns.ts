import { sql } from "kysely";
import type { Turn, TurnStore } from "../../ports/fleet.js";
import { createAgenda } from "../agenda.js";
import { inChunks } from "../chunks.js";
import { clock, locking } from "../dialect.js";
import { queuedRunOf, selectQueuedRuns } from "../queued-runs.js";
import type { Database, Tables } from "../tables.js";
import { transact } from "../transactions.js";

/** A timer's look needs no call, unless Temporal then forgets it. */
const LOOK_RECALLED_MS = 60_000;

export function createTurnStore(database: Database): TurnStore {
  return {
    list: () => selectTurns(database),

    grant: (turns, claim) =>
      transact(database, async (transaction) => {
        const held = transaction
          .selectFrom("claims")
          .select("name")
          .where((where) => where.and(claim));
        if (!(await locking(transaction, held).executeTakeFirst())) return;
        const rows = turns.map(({ runId, queue }) => ({ run_id: runId, queue, calls: 0, call_at: Date.now() }));
        for (const chunk of inChunks(rows)) await insertTurns(transaction, chunk);
      }),

    grantLook: (runId) =>
      insertTurns(database, [{ run_id: runId, queue: "looks", calls: 1, call_at: Date.now() + LOOK_RECALLED_MS }]),

    async called(runId, queue, againAt) {
      await database
        .updateTable("turns")
        .set({ calls: sql`calls + 1`, call_at: Math.round(againAt) })
        .where((where) => where.and({ run_id: runId, queue }))
        .execute();
    },

    async take(runId, queue, taker) {
      await database
        .updateTable("turns")
        .set({ taker })
        .where((where) => where.and({ run_id: runId, queue }))
        .execute();
      return (await selectTurns(database, runId))[0];
    },

    async handOver(runId, taker) {
      await database
        .updateTable("turns")
        .set({ taker: null })
        .where((where) => where.and({ run_id: runId, taker }))
        .execute();
    },

    end: (runId, taker, settlement) =>
      transact(
        database,
        async (transaction) => {
          const { numDeletedRows } = await transaction
            .deleteFrom("turns")
            .where((where) => where.and({ run_id: runId, taker }))
            .executeTakeFirstOrThrow();
          if (numDeletedRows > 0n && settlement)
            await createAgenda(transaction).settle(settlement.job, settlement.next);
        },
        { isRepeatable: true },
      ),
  };
}

async function insertTurns(database: Database, rows: readonly Omit<Tables["turns"], "taker">[]): Promise<void> {
  await database
    .insertInto("turns")
    .values(rows)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

async function selectTurns(database: Database, runId?: string): Promise<Turn[]> {
  const all = selectQueuedRuns(database)
    .innerJoin("turns", "turns.run_id", "runs.id")
    .select(["queue", "taker", "calls", "call_at", "lease_expires_at", clock(database).as("now")])
    .orderBy("call_at");
  return (await (runId === undefined ? all : all.where("turns.run_id", "=", runId)).execute()).map((row) => ({
    run: queuedRunOf(row),
    queue: row.queue,
    isTaken: row.taker !== null,
    isLeased: row.lease_expires_at > row.now,
    calls: row.calls,
    callAt: row.call_at,
  }));
}
