import { rm } from "node:fs/promises";
import { join } from "node:path";
import { resolveSettings } from "../../config/settings-files.js";
import { DAY_MS } from "../../domain/durations.js";
import { freeMb } from "../../workspace/room.js";
import { applyRetention } from "../audit/retention.js";
import { createTrimmer } from "../caches/trim.js";
import type { Services } from "../services.js";
import { neededMirrors } from "./needed-mirrors.js";

/** Opening the database and locking a cache both take a little room. The indexes can go without either. */
export async function makeRoomToClean(home: string): Promise<void> {
  if (freeMb(home) > 0) return;
  for (const cache of ["index", "history"]) await rm(join(home, cache), { recursive: true, force: true });
}

/** Removes what can be made again: leftover workspaces, and unused mirrors, checkouts, environments, indexes and results. */
export async function clean(services: Services, olderThanDays: number): Promise<{ readonly removed: number }> {
  const { workspaces } = await services.sandboxedFor(resolveSettings({ operator: services.operator }));
  // Folders go first, since on a full disk the database cannot even delete.
  const mirrors = await services.git.clean(olderThanDays * DAY_MS, await neededMirrors(services.store.runs));
  const { removed } = await workspaces.clean(olderThanDays * DAY_MS);
  const indexes = await (await services.codebases()).clean(olderThanDays * DAY_MS);
  await services.store.cache.forgetBefore(Date.now() - olderThanDays * DAY_MS);
  const expired = await applyRetention(services);
  const overLimit = await createTrimmer(services)();
  return { removed: removed + expired + mirrors + indexes.removed + overLimit.removed };
}
