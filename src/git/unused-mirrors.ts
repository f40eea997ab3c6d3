import { randomUUID } from "node:crypto";
import { rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { errorCode } from "../domain/errors.js";
import { HEARTBEAT_MS, namesIn } from "./mirror.js";

const BIN = ".removed-";
/** A mirror that some process has open was touched more recently than this. */
const LEAST_UNUSED_MS = 5 * HEARTBEAT_MS;

/** Returns how many it removed. */
export async function removeUnusedMirrors(folder: string, unusedForMs: number, keptIds: ReadonlySet<string>) {
  let removed = 0;
  for (const name of await namesIn(folder)) {
    const usedAt = (await stat(join(folder, name)).catch(() => undefined))?.mtimeMs ?? Infinity;
    const isUnused = !keptIds.has(name) && Date.now() - usedAt >= Math.max(unusedForMs, LEAST_UNUSED_MS);
    if (!isUnused && !name.startsWith(BIN)) continue;
    // Half a mirror would claim commits that it lacks, so it leaves by a rename.
    const bin = join(folder, BIN + randomUUID());
    try {
      await rename(join(folder, name), bin);
      await rm(bin, { recursive: true, force: true });
      removed++;
    } catch (error) {
      // Another process is cleaning too.
      if (errorCode(error) !== "ENOENT") throw error;
    }
  }
  return removed;
}
