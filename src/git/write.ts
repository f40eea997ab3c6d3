import type { FileChange } from "../domain/change.js";
import { isTreePath } from "../domain/git-path.js";
import { objectId } from "./layout.js";
import type { Mirror } from "./mirror.js";
import { treeIdOf } from "./tree.js";
import { FOLDER_MODE, isFolder, readFolder, type TreeItem, unsafePath, writeFolder } from "./tree-format.js";

/** Rewrites only the folders on the way to a change, and needs no blob of the base. */
export async function writeTree(mirror: Mirror, base: string, changes: readonly FileChange[]): Promise<string> {
  for (const { path } of changes) if (!isTreePath(path)) throw unsafePath(path);
  const id = await treeIdOf(mirror, base);
  if (changes.length === 0) return id;
  return writeFolder(mirror, await changedFolder(mirror, id, changes, 0));
}

/** `offset` is where the paths of `changes` enter the folder. */
async function changedFolder(mirror: Mirror, id: string | undefined, changes: readonly FileChange[], offset: number) {
  const items = id ? await readFolder(mirror, id) : new Map<string, TreeItem>();
  const deeper = new Map<string, FileChange[]>();
  for (const change of changes) {
    const slash = change.path.indexOf("/", offset);
    const name = change.path.slice(offset, slash < 0 ? undefined : slash);
    const old = items.get(name);
    if (slash >= 0) (deeper.get(name) ?? deeper.set(name, []).get(name))?.push(change);
    else if (!("deleted" in change)) items.set(name, { mode: change.mode, id: await writeContent(mirror, change) });
    else if (old && !isFolder(old)) items.delete(name);
  }
  for (const [name, inside] of deeper) {
    const old = items.get(name);
    const oldId = old && isFolder(old) ? old.id : undefined;
    const children = await changedFolder(mirror, oldId, inside, offset + name.length + 1);
    if (children.size > 0) items.set(name, { mode: FOLDER_MODE, id: await writeFolder(mirror, children) });
    else if (oldId) items.delete(name);
  }
  return items;
}

async function writeContent(mirror: Mirror, { mode, content }: Extract<FileChange, { mode: unknown }>) {
  return mode === "160000" ? objectId(Buffer.from(content).toString()) : mirror.write("blob", content);
}
