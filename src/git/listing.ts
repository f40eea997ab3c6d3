import { isTreePath, parentOf } from "../domain/git-path.js";
import { Recent } from "../domain/recent.js";
import type { TreeEntry } from "../ports/git.js";
import { rawChanges } from "./diff.js";
import { objectId } from "./layout.js";
import type { Mirror } from "./mirror.js";
import { type Listing, patched } from "./patched-listing.js";
import { fileMode, nulSeparated, unsafePath } from "./tree-format.js";

/** A smaller tree is listed as quickly as it is compared. */
const WORTH_PATCHING = 2000;
const MOST_PATCHED_SHARE = 0.1;
const TREES_IN_MEMORY = 12;
const MIRRORS_IN_MEMORY = 4;

interface Whole extends Listing {
  readonly id: string;
}

/** A process's listings of trees. Runs share them, and one near a large tree costs only the difference. */
export class Listings {
  private readonly byTree = new Recent<Listing>(TREES_IN_MEMORY);
  private readonly largeByMirror = new Recent<{ latest?: Whole }>(MIRRORS_IN_MEMORY);

  of(mirror: Mirror, id: string): Promise<Listing> {
    return this.byTree.obtain(id, async () => {
      const large = await this.largeByMirror.obtain(mirror.folder, async () => ({}));
      const near = large.latest && (await patch(mirror, large.latest, id));
      if (near) return near;
      const entries = await listEntries(mirror, id);
      const whole = { id, entries, paths: [...entries.keys()] };
      if (entries.size >= WORTH_PATCHING) large.latest = whole;
      return whole;
    });
  }
}

async function patch(mirror: Mirror, whole: Whole, id: string): Promise<Listing | undefined> {
  if (id === whole.id) return whole;
  // The mirror may have been cleaned away and made again since.
  const changes = await rawChanges(mirror, whole.id, id).catch(() => undefined);
  if (!changes || changes.length > whole.entries.size * MOST_PATCHED_SHARE) return undefined;
  const changed = new Map<string, TreeEntry | undefined>();
  for (const { path, status, mode, id: blob } of changes) {
    // Only a malformed tree differs in these ways, and a whole listing refuses it.
    if (!isTreePath(path) || changed.has(path) || (status === "added") === whole.entries.has(path)) return undefined;
    changed.set(path, status === "deleted" ? undefined : { path, mode: fileMode(mode), blob });
  }
  return patched(whole, changed);
}

/** In git's order. Refuses a tree that could make a checkout write outside its folder or into `.git`. */
export async function listEntries(mirror: Mirror, revision: string): Promise<Map<string, TreeEntry>> {
  const entries = new Map<string, TreeEntry>();
  const folders = new Set([""]);
  let latest = "";
  for (const record of nulSeparated(await mirror.git.bytes(["ls-tree", "-r", "-z", objectId(revision)]))) {
    const tab = record.indexOf("\t");
    const path = record.slice(tab + 1);
    const known = entries.size;
    entries.set(path, { path, mode: fileMode(record.slice(0, 6)), blob: record.slice(tab - revision.length, tab) });
    if (!isTreePath(path) || entries.size === known) throw unsafePath(path);
    if (path.lastIndexOf("/") === latest.length && path.startsWith(latest)) continue;
    latest = parentOf(path);
    for (let folder = latest; !folders.has(folder); folder = parentOf(folder)) folders.add(folder);
  }
  for (const folder of folders) if (entries.has(folder)) throw unsafePath(folder);
  return entries;
}
