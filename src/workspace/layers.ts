import type { Stats } from "node:fs";
import { childOf, parentOf } from "../domain/git-path.js";
import { namesIn, statusOf } from "./disk.js";

const ENTRIES_IN_MEMORY = 2000;

export interface Entry {
  readonly onHost: string;
  readonly status: Stats;
}

/** How an overlay records a deletion. */
export const isWhiteout = (status: Stats): boolean => status.isCharacterDevice();

/**
 * Unchanging folders as an overlay shows them.
 * Each folder on the way to a path must be known to be a folder, not a link.
 */
export interface Layers {
  /** On the host, lowest first. */
  readonly folders: readonly string[];
  entry(path: string): Entry | undefined;
  names(folder: string): readonly string[];
}

export function oneLayer(root: string): Layers {
  const seen = new Map<string, Entry | undefined>();
  return {
    folders: [root],
    entry(path) {
      if (seen.has(path)) return seen.get(path);
      if (seen.size >= ENTRIES_IN_MEMORY) seen.clear();
      const onHost = childOf(root, path);
      const status = statusOf(onHost);
      return seen.set(path, status && { onHost, status }).get(path);
    },
    names: (folder) => namesIn(childOf(root, folder)),
  };
}

/** `top` was written as an overlay on `lower`, in which the paths `removed` were deleted first. */
export function stacked(lower: Layers, top: string, removed: readonly string[]): Layers {
  const upper = oneLayer(top);
  const gone = new Set(removed);
  const showsThrough = (path: string): boolean => path === "" || (!gone.has(path) && showsThrough(parentOf(path)));
  return {
    folders: [...lower.folders, top],
    entry(path) {
      const own = upper.entry(path);
      if (own) return isWhiteout(own.status) ? undefined : own;
      return showsThrough(path) ? lower.entry(path) : undefined;
    },
    names(folder) {
      const names = new Set(showsThrough(folder) ? lower.names(folder) : []);
      for (const name of upper.names(folder)) {
        const own = upper.entry(childOf(folder, name));
        if (own && isWhiteout(own.status)) names.delete(name);
        else names.add(name);
      }
      return [...names];
    },
  };
}
