import { mkdirSync } from "node:fs";
import { childOf, onDisk, parentOf } from "../domain/git-path.js";
import type { Mount } from "../ports/sandbox.js";
import { namesIn, reclaim, removeTree, statusOf } from "./disk.js";
import { type Entry, isWhiteout, type Layers } from "./layers.js";

/** A volume's own folder hides the lower one of its name, is a copy of one that shows through, or lets any show through. */
export type Standing = "hiding" | "copied" | "open";

/**
 * A folder that commands can write to, as the host can reach it between commands.
 * Paths are relative to it, and each folder on the way to one must be known to be a folder, not a link.
 */
export interface Volume {
  /** The host folder in which writes land. */
  readonly own: string;
  mount(target: string): Mount;
  /** The read-only layers whose entries show in `folder` wherever `own` has none of that name. */
  beneath(folder: string): Promise<Layers | undefined>;
  /** `own` is a folder, and the one above it is not hiding. */
  standingOf(folder: string, own: Entry): Promise<Standing>;
  /** Makes `path`, which is absent or a folder, a folder in `own`. Its parent must be one already. */
  ownFolder(path: string): Promise<void>;
  remove(paths: readonly string[]): Promise<void>;
}

/** A volume that is all in one host folder. */
export function plainVolume(own: string): Volume {
  mkdirSync(own, { recursive: true });
  return {
    own,
    mount: (target) => ({ kind: "write", source: own, target }),
    beneath: async () => undefined,
    standingOf: async () => "hiding",
    async ownFolder(path) {
      mkdirSync(onDisk(childOf(own, path)), { recursive: true });
    },
    async remove(paths) {
      for (const path of paths) await removeTree(childOf(own, path));
    },
  };
}

export function ownEntry(volume: Volume, path: string): Entry | undefined {
  const onHost = childOf(volume.own, path);
  const status = statusOf(onHost);
  if (status) reclaim(onHost, status);
  return status && { onHost, status };
}

/** What a command would find at `path`. */
export async function entryAt(volume: Volume, path: string): Promise<Entry | undefined> {
  const own = ownEntry(volume, path);
  if (own) return isWhiteout(own.status) ? undefined : own;
  return (await volume.beneath(parentOf(path)))?.entry(path);
}

/** The names that may be in `folder`; {@link entryAt} tells which of them are. */
export async function candidatesIn(volume: Volume, folder: string): Promise<Set<string>> {
  const lower = await volume.beneath(folder);
  return new Set([...namesIn(childOf(volume.own, folder)), ...(lower?.names(folder) ?? [])]);
}

/** `a`, `a/b` and `a/b/c` for `a/b/c`. */
export function stepsTo(path: string): string[] {
  return path === "" ? [] : [...stepsTo(parentOf(path)), path];
}

/** Whether `folder` and all on the way to it are folders, and none a link. */
export async function isRealFolder(volume: Volume, folder: string): Promise<boolean> {
  for (const step of stepsTo(folder)) if (!(await entryAt(volume, step))?.status.isDirectory()) return false;
  return true;
}
