import type { ClaimStore } from "../../ports/fleet.js";
import { clock } from "../dialect.js";
import type { Database } from "../tables.js";

export function createClaimStore(database: Database): ClaimStore {
  return {
    async take(name, holder, ttlMs, isGone) {
      const inForce = await database
        .selectFrom("claims")
        .select("holder")
        .where("name", "=", name)
        .where("expires_at", ">", clock(database))
        .executeTakeFirst();
      if (inForce && inForce.holder !== holder && !isGone(inForce.holder)) return false;
      const claim = { holder, expires_at: clock(database, ttlMs) };
      const won = await database
        .insertInto("claims")
        .values({ name, ...claim })
        .onConflict((conflict) =>
          conflict
            .column("name")
            .doUpdateSet(claim)
            .where((where) =>
              where("claims.holder", "=", inForce?.holder ?? holder).or("claims.expires_at", "<=", clock(database)),
            ),
        )
        .returning("name")
        .executeTakeFirst();
      return won !== undefined;
    },

    async renew(names, holder, ttlMs) {
      if (names.length === 0) return [];
      const kept = await database
        .updateTable("claims")
        .set({ expires_at: clock(database, ttlMs) })
        .where("name", "in", names)
        .where("holder", "=", holder)
        .returning("name")
        .execute();
      return kept.map(({ name }) => name);
    },

    async release(names, holder) {
      if (names.length === 0) return;
      await database.deleteFrom("claims").where("name", "in", names).where("holder", "=", holder).execute();
    },
  };
}
