import type { NoteStore } from "../ports/agenda.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";

export function createNoteStore(database: Database): NoteStore {
  return {
    async get(key) {
      const row = await database.selectFrom("notes").select("value").where("key", "=", key).executeTakeFirst();
      return row && parseStored(row.value);
    },

    async put(key, note) {
      const value = JSON.stringify(note);
      await database
        .insertInto("notes")
        .values({ key, value })
        .onConflict((conflict) => conflict.column("key").doUpdateSet({ value }))
        .execute();
    },
  };
}
