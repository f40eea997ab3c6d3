import { randomUUID } from "node:crypto";
import { renameSync, statSync } from "node:fs";
import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { errorCode } from "../domain/errors.js";
import type { CachedFolder } from "../ports/cache.js";
import { HEARTBEAT_MS, namesIn } from "./mirror.js";

const BIN = ".removed-";
/** A mirror that some process has open was touched more recently than this. */
const LEAST_UNUSED_MS = 5 * HEARTBEAT_MS;

/** By name. What an interrupted removal left counts as never used. */
export async function mirrorsIn(folder: string): Promise<Map<string, CachedFolder>> {
  const mirrors = new Map<string, CachedFolder>();
  for (const name of await namesIn(folder)) {
    const status = await stat(join(folder, name)).catch(() => undefined);
    const usedAt = name.startsWith(BIN) ? 0 : status?.mtimeMs;
    if (usedAt !== undefined)
      mirrors.set(name, { path: join(folder, name), usedAt, remove: () => removeMirror(folder, name) });
  }
  return mirrors;
}

export async function removeMirror(folder: string, name: string, unusedForMs = LEAST_UNUSED_MS): Promise<boolean> {
  const bin = join(folder, BIN + randomUUID());
  try {
    // Nothing of this process comes between the look and the rename, so it cannot open the mirror meanwhile.
    if (!name.startsWith(BIN) && Date.now() - statSync(join(folder, name)).mtimeMs < unusedForMs) return false;
    // Half a mirror would claim commits that it lacks, so it leaves by a rename.
    renameSync(join(folder, name), bin);
    await rm(bin, { recursive: true, force: true });
    return true;
  } catch (error) {
    // Another process is cleaning too.
    if (errorCode(error) === "ENOENT") return false;
    throw error;
  }
}

/** Returns how many it removed. */
export async function removeUnusedMirrors(folder: string, unusedForMs: number, keptIds: ReadonlySet<string>) {
  let removed = 0;
  for (const [name, mirror] of await mirrorsIn(folder)) {
    if (!keptIds.has(name) && Date.now() - mirror.usedAt >= unusedForMs && (await mirror.remove())) removed++;
  }
  return removed;
}
