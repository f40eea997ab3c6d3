import { sha256 } from "../domain/digest.js";
import { PullwrightError } from "../domain/errors.js";
import type { BlobStore } from "../ports/store.js";
import type { Database } from "./tables.js";

export function createBlobStore(database: Database): BlobStore {
  return {
    async put(content) {
      const digest = sha256(content);
      await database
        .insertInto("blobs")
        .values({ digest, content: Buffer.from(content), stored_at: Date.now() })
        .onConflict((conflict) => conflict.column("digest").doUpdateSet({ stored_at: Date.now() }))
        .execute();
      return digest;
    },

    async get(digest) {
      const row = await database.selectFrom("blobs").select("content").where("digest", "=", digest).executeTakeFirst();
      if (row && sha256(row.content) === digest) return row.content;
      throw new PullwrightError(
        "store",
        `A file that the run changed is missing from the database, or damaged (${digest}).`,
        "Restore the database from a backup, or start anew with --again.",
      );
    },
  };
}
