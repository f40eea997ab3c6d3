import type { Person, SessionStore } from "../ports/dashboard-store.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";

export function createSessionStore(database: Database): SessionStore {
  return {
    async open(digest, person, expiresAt) {
      await database.deleteFrom("sessions").where("expires_at", "<=", Date.now()).execute();
      await database
        .insertInto("sessions")
        .values({ digest, person: JSON.stringify(person), expires_at: Math.round(expiresAt) })
        .execute();
    },

    async get(digest) {
      const row = await database
        .selectFrom("sessions")
        .select("person")
        .where("digest", "=", digest)
        .where("expires_at", ">", Date.now())
        .executeTakeFirst();
      return row && (parseStored(row.person) as Person);
    },

    async close(digest) {
      await database.deleteFrom("sessions").where("digest", "=", digest).execute();
    },
  };
}
