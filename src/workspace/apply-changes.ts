import type { FileChange } from "../domain/change.js";
import { isTreePath, parentOf } from "../domain/git-path.js";
import type { Base } from "./base.js";
import { pacer } from "./disk.js";
import { makeFolders, putFile, refusal } from "./files.js";
import type { Volume } from "./volume.js";

const PERMISSIONS = { "100644": 0o644, "100755": 0o755, "120000": "link" } as const;

/** Makes `changes` in a tree that is still as its base. No link is followed. Returns what it removed first. */
export async function applyChanges(tree: Volume, base: Base, changes: readonly FileChange[], draft: string) {
  for (const { path } of changes) if (!isTreePath(path)) throw refusal(path, "is not a path inside the tree");
  const inTheWay = changes.filter((change) => {
    const status = base.status(change.path);
    if (!status) return false;
    if ("deleted" in change) return !status.isDirectory() || base.submodules.has(change.path);
    return status.isDirectory() !== (change.mode === "160000");
  });
  const removed = withEmptiedFolders(
    base,
    inTheWay.map(({ path }) => path),
  );
  await tree.remove(removed);
  const pace = pacer();
  for (const change of changes) {
    if ("deleted" in change) continue;
    if (change.mode === "160000") await makeFolders(tree, change.path);
    else await putFile(tree, change.path, change.content, PERMISSIONS[change.mode], draft);
    await pace();
  }
  return removed;
}

/** A folder goes with its last file, as in git: to Python, an empty one would still be a package. */
function withEmptiedFolders(base: Base, paths: readonly string[]): string[] {
  const gone = new Set<string>();
  const goneCounts = new Map<string, number>();
  const pending = [...paths];
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    if (gone.has(path)) continue;
    gone.add(path);
    const folder = parentOf(path);
    const count = (goneCounts.get(folder) ?? 0) + 1;
    goneCounts.set(folder, count);
    if (folder !== "" && count === base.names(folder).size) pending.push(folder);
  }
  return [...gone].filter((path) => !gone.has(parentOf(path)));
}
