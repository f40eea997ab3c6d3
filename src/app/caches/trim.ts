import { existsSync } from "node:fs";
import { installationSettings, resolveSettings } from "../../config/settings-files.js";
import { HOUR_MS } from "../../domain/durations.js";
import type { CachedFolder } from "../../ports/cache.js";
import type { Services } from "../services.js";
import { diskUse } from "./disk-use.js";

/** A mirror is touched every minute while it is open, so it may have grown for this long after its last use. */
const SETTLING_MS = 2 * 60_000;

interface Cached extends CachedFolder {
  readonly paths: readonly string[];
  /** Since then its size is fixed. */
  readonly settledAt: number;
}

export interface Trimmed {
  readonly removed: number;
  /** What is left, over the limit. It passes 1 only while that much is in use. */
  readonly fullness: number;
  /** The part of that which was used in the last hour. A long-lived worker's caches are always nearly full. */
  readonly busyness: number;
}

/** Gives a function that brings this machine's caches within their limit. It measures only what has changed. */
export function createTrimmer(services: Services): () => Promise<Trimmed> {
  const limit = installationSettings(services.operator).cache.diskMb * 2 ** 20;
  let sizes = new Map<string, { readonly bytes: number; readonly at: number }>();
  return async () => {
    const items = (await cachedItems(services)).sort((first, second) => first.usedAt - second.usedAt);
    const before = sizes;
    sizes = new Map();
    let [total, removed] = [0, 0];
    for (const { path, paths, settledAt } of items) {
      const known = before.get(path);
      const size = known && known.at > settledAt ? known : { at: Date.now(), bytes: await diskUse(paths) };
      sizes.set(path, size);
      total += size.bytes;
    }
    for (const item of items) {
      if (total <= limit) break;
      if (!(await item.remove())) continue;
      total -= sizes.get(item.path)?.bytes ?? 0;
      sizes.delete(item.path);
      removed++;
    }
    const recent = items.filter(({ usedAt }) => usedAt > Date.now() - HOUR_MS);
    const busy = recent.reduce((sum, { path }) => sum + (sizes.get(path)?.bytes ?? 0), 0);
    return { removed, fullness: total / limit, busyness: busy / limit };
  };
}

/** An index is in use only while its repository is open, so it stays and goes with the mirror. */
async function cachedItems(services: Services): Promise<Cached[]> {
  const { workspaces } = await services.sandboxedFor(resolveSettings({ operator: services.operator }));
  const codebases = await services.codebases();
  const repositories = Array.from(await services.git.mirrors(), ([id, mirror]) => ({
    ...mirror,
    paths: [mirror.path, ...codebases.foldersOf(id)],
    settledAt: mirror.usedAt + SETTLING_MS,
    async remove() {
      const isGone = await mirror.remove();
      // A run may have fetched the repository anew while the old mirror was being deleted.
      if (isGone && !existsSync(mirror.path)) await codebases.forget(id);
      return isGone;
    },
  }));
  return [
    ...repositories,
    ...(await workspaces.cached()).map((item) => ({ ...item, paths: [item.path], settledAt: 0 })),
  ];
}
