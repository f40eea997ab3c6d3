import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { childOf, isGitFolderName, onDisk, parentOf } from "../domain/git-path.js";
import { namesIn, statusOf } from "./disk.js";
import { isWhiteout } from "./layers.js";
import { readRecord } from "./record-file.js";
import type { Tracked } from "./tracked.js";
import { ownEntry, type Volume } from "./volume.js";

const manifestSchema = z.object({ keptNames: z.array(z.string()), keptPaths: z.array(z.string()) });

/** An environment on the host. */
export interface EnvironmentFolder extends z.infer<typeof manifestSchema> {
  /** What is mounted at its root. */
  readonly root: string;
  /** Holds the kept paths, where they were in the tree. */
  readonly tree: string;
}

export const rootIn = (folder: string): string => join(folder, "root");

export function readEnvironment(folder: string): EnvironmentFolder {
  const manifest = readRecord(folder, "manifest.json", manifestSchema);
  return { ...manifest, root: rootIn(folder), tree: join(folder, "tree") };
}

/** Moves what an install made under `keptNames` out of its tree and into `folder`. */
export function harvest(tree: Volume, tracked: Tracked, keptNames: readonly string[], folder: string): void {
  const keptPaths: string[] = [];
  const visit = (parent: string) => {
    for (const name of namesIn(childOf(tree.own, parent))) {
      const path = childOf(parent, name);
      const status = isGitFolderName(name) ? undefined : ownEntry(tree, path)?.status;
      if (status && keptNames.some((kept) => `/${path}`.endsWith(`/${kept}`))) {
        for (const part of untrackedParts(tree.own, path, tracked)) keptPaths.push(part);
      } else if (status?.isDirectory()) {
        visit(path);
      }
    }
  };
  visit("");
  for (const path of keptPaths) {
    ownEntry(tree, path);
    mkdirSync(onDisk(childOf(join(folder, "tree"), parentOf(path))), { recursive: true });
    renameSync(onDisk(childOf(tree.own, path)), onDisk(childOf(join(folder, "tree"), path)));
  }
  writeFileSync(join(folder, "manifest.json"), JSON.stringify({ keptNames, keptPaths }), { flush: true });
}

/** All of `path` below `root`, less what the repository tracks there, which must stay the tree's own. */
export function untrackedParts(root: string, path: string, tracked: Tracked): string[] {
  const status = statusOf(childOf(root, path));
  if (!status || isWhiteout(status)) return [];
  if (!tracked.has(path)) return [path];
  if (!status.isDirectory()) return [];
  return namesIn(childOf(root, path)).flatMap((name) => untrackedParts(root, childOf(path, name), tracked));
}
