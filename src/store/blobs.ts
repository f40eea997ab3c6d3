import { randomBytes } from "node:crypto";
import { sha256 } from "../domain/digest.js";
import { PullwrightError } from "../domain/errors.js";
import type { BlobStore } from "../ports/store.js";
import type { Bucket } from "./bucket.js";
import { inChunks } from "./chunks.js";
import type { Database } from "./tables.js";

const REMOVED_AT_ONCE = 16;

export function createBlobStore(database: Database, bucket?: Bucket): BlobStore {
  return {
    async put(content) {
      const digest = sha256(content);
      const isLarge = bucket !== undefined && content.length > bucket.overBytes;
      const artifact = isLarge ? await upload(database, bucket, digest, content) : null;
      await database
        .insertInto("blobs")
        .values({ digest, content: Buffer.from(isLarge ? [] : content), artifact, stored_at: Date.now() })
        .onConflict((conflict) =>
          conflict.column("digest").doUpdateSet(({ ref }) => ({
            content: ref("excluded.content"),
            artifact: ref("excluded.artifact"),
            stored_at: ref("excluded.stored_at"),
          })),
        )
        .execute();
      return digest;
    },

    async get(digest) {
      const rows = database.selectFrom("blobs").select(["content", "artifact"]);
      const row = await rows.where("digest", "=", digest).executeTakeFirst();
      const content = row?.artifact ? await (bucket ?? noBucket()).get(row.artifact) : row?.content;
      if (content && sha256(content) === digest) return content;
      const place = row?.artifact ? "bucket" : "database";
      throw new PullwrightError(
        "store",
        `A file that the run changed is missing from the ${place}, or damaged (${row?.artifact ?? digest}).`,
        `Restore the ${place} from a backup, or start anew with --again.`,
      );
    },
  };
}

/**
 * A name is recorded before its upload, so that a crash leaves nothing that retention cannot find. Content that
 * retention has let go gets a new name, so that a removal in flight cannot hit it.
 */
async function upload(database: Database, bucket: Bucket, digest: string, content: Uint8Array): Promise<string> {
  const renewing = database.updateTable("blobs").set({ stored_at: Date.now() }).where("digest", "=", digest);
  const known = (await renewing.returning("artifact").executeTakeFirst())?.artifact;
  const name = known ?? `${digest}.${randomBytes(4).toString("hex")}`;
  if (!known) await database.insertInto("artifacts").values({ name, stored_at: Date.now() }).execute();
  await bucket.put(name, content);
  return name;
}

/** Removes from the bucket what was uploaded before `time`, and holds no blob any more. */
export async function forgetArtifacts(database: Database, bucket: Bucket, time: number): Promise<void> {
  const unneeded = database
    .selectFrom("artifacts")
    .select("name")
    .where("stored_at", "<", time)
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom("blobs").select("digest").whereRef("artifact", "=", "artifacts.name"))),
    );
  const names = (await unneeded.execute()).map(({ name }) => name);
  for (const some of inChunks(names, REMOVED_AT_ONCE)) {
    await Promise.all(some.map((name) => bucket.remove(name)));
    await database.deleteFrom("artifacts").where("name", "in", some).execute();
  }
}

function noBucket(): never {
  const cure = "Set fleet.artifacts.url and its keys here as on the machine that stored it.";
  throw new PullwrightError("config", "A file that the run changed is kept in a bucket, and none is set.", cure);
}
