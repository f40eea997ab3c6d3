import { sql } from "kysely";
import type { FleetStore, OutageStore, WorkerStore } from "../../ports/fleet.js";
import { clock } from "../dialect.js";
import type { Database } from "../tables.js";
import { createClaimStore } from "./claims.js";
import { createTurnStore } from "./turns.js";

export function createFleetStore(database: Database): FleetStore {
  return {
    claims: createClaimStore(database),
    workers: createWorkerStore(database),
    turns: createTurnStore(database),
    outages: createOutageStore(database),

    async countRequest(caller, minute) {
      // A replica whose clock is behind counts into the later minute, and never restarts the count.
      const isLater = sql`excluded.minute > request_counts.minute`;
      const { count } = await database
        .insertInto("request_counts")
        .values({ caller, minute, count: 1 })
        .onConflict((conflict) =>
          conflict.column("caller").doUpdateSet({
            count: sql`case when ${isLater} then 1 else request_counts.count + 1 end`,
            minute: sql`case when ${isLater} then excluded.minute else request_counts.minute end`,
          }),
        )
        .returning("count")
        .executeTakeFirstOrThrow();
      return count;
    },
  };
}

function createWorkerStore(database: Database): WorkerStore {
  return {
    async report(worker, ttlMs) {
      const expires_at = clock(database, ttlMs);
      await database
        .insertInto("workers")
        .values({ ...worker, expires_at })
        .onConflict((conflict) => conflict.column("id").doUpdateSet({ expires_at }))
        .execute();
    },

    /** Takes the rows of killed workers along. */
    async leave(id) {
      await database
        .deleteFrom("workers")
        .where((where) => where("id", "=", id).or("expires_at", "<=", clock(database)))
        .execute();
    },

    list: () =>
      database
        .selectFrom("workers")
        .select(["id", "version", "runs", "reviews"])
        .where("expires_at", ">", clock(database))
        .orderBy("id")
        .execute(),
  };
}

function createOutageStore(database: Database): OutageStore {
  return {
    async all() {
      const rows = await database.selectFrom("outages").selectAll().execute();
      return new Map(rows.map(({ name, reason, failures, ends_at }) => [name, { reason, failures, until: ends_at }]));
    },

    async put(name, { reason, failures, until }) {
      const outage = { reason, failures, ends_at: Math.round(until) };
      await database
        .insertInto("outages")
        .values({ name, ...outage })
        .onConflict((conflict) =>
          conflict.column("name").doUpdateSet(outage).where("outages.ends_at", "<=", outage.ends_at),
        )
        .execute();
    },

    async remove(name, time) {
      await database.deleteFrom("outages").where("name", "=", name).where("ends_at", "<=", time).execute();
    },
  };
}
