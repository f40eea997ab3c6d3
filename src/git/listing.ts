import { isAscii } from "node:buffer";
import { isTreePath, parentOf, pathFromBytes } from "../domain/git-path.js";
import { Recent } from "../domain/recent.js";
import type { TreeEntry } from "../ports/git.js";
import { rawChanges } from "./diff.js";
import { objectId } from "./layout.js";
import { Listing } from "./listing-view.js";
import type { Mirror } from "./mirror.js";
import { inGitOrder } from "./path-order.js";
import { listSmallTree } from "./small-tree.js";
import { fileMode, unsafePath } from "./tree-format.js";

/** A smaller tree is listed as quickly as it is compared. */
const WORTH_PATCHING = 2000;
const MOST_PATCHED_SHARE = 0.1;
const TREES_IN_MEMORY = 12;
const MIRRORS_IN_MEMORY = 4;

interface Whole {
  readonly id: string;
  readonly listing: Listing;
}

/** A process's listings of trees. Runs share them, and one near a large tree is made from the difference. */
export class Listings {
  private readonly byTree = new Recent<Listing>(TREES_IN_MEMORY);
  private readonly largeByMirror = new Recent<{ latest?: Whole }>(MIRRORS_IN_MEMORY);

  of(mirror: Mirror, id: string): Promise<Listing> {
    return this.byTree.obtain(id, async () => {
      const large = await this.largeByMirror.obtain(mirror.folder, async () => ({}));
      const near = large.latest && (await patch(mirror, large.latest, id));
      if (near) return near;
      const listing = await listEntries(mirror, id);
      if (listing.size >= WORTH_PATCHING) large.latest = { id, listing };
      return listing;
    });
  }
}

async function patch(mirror: Mirror, whole: Whole, id: string): Promise<Listing | undefined> {
  if (id === whole.id) return whole.listing;
  // The mirror may have been cleaned away and made again since.
  const changes = await rawChanges(mirror, whole.id, id).catch(() => undefined);
  if (!changes || changes.length > whole.listing.size * MOST_PATCHED_SHARE) return undefined;
  const changed = new Map<string, TreeEntry | undefined>();
  for (const { path, status, mode, id: blob } of changes) {
    // Only a malformed tree differs in these ways, and a whole listing refuses it.
    if (!isTreePath(path) || changed.has(path) || (status === "added") === whole.listing.has(path)) return undefined;
    changed.set(path, status === "deleted" ? undefined : { path, mode: fileMode(mode), blob });
  }
  const listing = whole.listing.patched(changed);
  const clashes = (path: string) => fileAt(listing, parentOf(path)) !== undefined || listing.below(path).length > 0;
  return [...changed.keys()].some((path) => listing.has(path) && clashes(path)) ? undefined : listing;
}

/** The file that stands where `folder`, or a folder above it, should be. */
function fileAt(listing: Listing, folder: string): string | undefined {
  if (folder === "") return undefined;
  return listing.has(folder) ? folder : fileAt(listing, parentOf(folder));
}

/** Refuses a tree that could make a checkout write outside its folder or into `.git`. */
export async function listEntries(mirror: Mirror, revision: string): Promise<Listing> {
  const output =
    (await listSmallTree(mirror, objectId(revision))) ?? (await mirror.git.bytes(["ls-tree", "-r", "-z", revision]));
  const text = output.toString("latin1");
  const ascii = isAscii(output);
  // Each record is `mode type id`, a tab and the path.
  let starts: number[] = [];
  let paths: string[] = [];
  const folders = new Set<string>();
  let [previous, folder, isSorted] = ["", "", true];
  for (let start = 0, end = text.indexOf("\0"); end >= 0; start = end + 1, end = text.indexOf("\0", start)) {
    const from = text.indexOf("\t", start) + 1;
    const bytes = text.slice(from, end);
    const path = ascii || !/[^ -~]/.test(bytes) ? bytes : pathFromBytes(output.subarray(from, end));
    if (!isTreePath(path)) throw unsafePath(path);
    isSorted &&= previous < bytes;
    previous = bytes;
    starts.push(start);
    paths.push(path);
    if (path.lastIndexOf("/") === folder.length && path.startsWith(folder)) continue;
    folder = parentOf(path);
    for (let above = folder; above !== "" && !folders.has(above); above = parentOf(above)) folders.add(above);
  }
  if (!isSorted) ({ paths, starts } = sorted(paths, starts));

  const listing = new Listing(paths, (place) => {
    const start = starts[place] as number;
    const tab = text.indexOf("\t", start);
    const mode = fileMode(text.slice(start, start + 6));
    return { path: paths[place] as string, mode, blob: text.slice(tab - revision.length, tab) };
  });
  for (const each of folders) if (listing.has(each)) throw unsafePath(each);
  return listing;
}

/** Some old tools wrote trees out of order. */
function sorted(paths: readonly string[], starts: readonly number[]) {
  const records = paths.map((path, place) => ({ path, start: starts[place] as number }));
  records.sort((first, second) => inGitOrder(first.path, second.path));
  const twice = records.find(({ path }, place) => path === records[place + 1]?.path);
  if (twice) throw unsafePath(twice.path);
  return { paths: records.map(({ path }) => path), starts: records.map(({ start }) => start) };
}
