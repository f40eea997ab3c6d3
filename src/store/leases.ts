import { sql } from "kysely";
import { PullwrightError } from "../domain/errors.js";
import type { Lease, LeaseStore } from "../ports/store.js";
import { clock } from "./dialect.js";
import type { Database } from "./tables.js";

export function createLeaseStore(database: Database): LeaseStore {
  const atEpoch = ({ runId, epoch }: Lease) =>
    database.updateTable("runs").where("id", "=", runId).where("lease_epoch", "=", epoch);

  return {
    async acquire(runId, holder, ttlMs, isGone) {
      const take = { lease_holder: holder, lease_epoch: sql<number>`lease_epoch + 1` };
      const taking = database
        .updateTable("runs")
        .set({ ...take, lease_expires_at: clock(database, ttlMs) })
        .where("id", "=", runId)
        .returning("lease_epoch as epoch");
      const free = await taking.where("lease_expires_at", "<=", clock(database)).executeTakeFirst();
      if (free) return { runId, ...free };
      const { lease_holder, lease_epoch } = await database
        .selectFrom("runs")
        .select(["lease_holder", "lease_epoch"])
        .where("id", "=", runId)
        .executeTakeFirstOrThrow();
      if (lease_holder && !isGone(lease_holder)) return undefined;
      const left = await taking.where("lease_epoch", "=", lease_epoch).executeTakeFirst();
      return left && { runId, ...left };
    },

    async renew(lease, ttlMs) {
      const renewing = atEpoch(lease).set({ lease_expires_at: clock(database, ttlMs) });
      if ((await renewing.executeTakeFirstOrThrow()).numUpdatedRows === 0n) leaseLost(lease);
    },

    async release(lease) {
      await atEpoch(lease).set(NO_LEASE).execute();
    },
  };
}

/** Voids whatever lease a run has. */
export const NO_LEASE = { lease_holder: null, lease_epoch: sql<number>`lease_epoch + 1`, lease_expires_at: 0 };

export function leaseLost({ runId }: Lease): never {
  throw new PullwrightError("lease_lost", `Another process has taken over run ${runId}.`);
}
