import type { Store } from "../ports/store.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";

export function createResultCache(database: Database): Store["cache"] {
  return {
    async get(key) {
      const row = await database.selectFrom("cached_results").select("value").where("key", "=", key).executeTakeFirst();
      return row && parseStored(row.value);
    },

    async put(key, value) {
      const fields = { value: JSON.stringify(value), stored_at: Date.now() };
      await database
        .insertInto("cached_results")
        .values({ key, ...fields })
        .onConflict((conflict) => conflict.column("key").doUpdateSet(fields))
        .execute();
    },

    async forgetBefore(time) {
      await database.deleteFrom("cached_results").where("stored_at", "<=", time).execute();
    },
  };
}
