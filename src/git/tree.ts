import { PullwrightError } from "../domain/errors.js";
import { lazy } from "../domain/lazy.js";
import type { Tree } from "../ports/git.js";
import { objectId } from "./layout.js";
import type { Listings } from "./listing.js";
import type { Mirror } from "./mirror.js";
import { damagedMirror } from "./mirror-faults.js";
import { FOLDER_MODE, isFolder, readFolder, type TreeItem } from "./tree-format.js";

export async function treeIdOf(mirror: Mirror, revision: string): Promise<string> {
  const tree = await mirror.objects.read(`${objectId(revision)}^{tree}`);
  if (!tree && mirror.keeps(revision)) throw damagedMirror(mirror.folder, `It has lost the commit ${revision}.`);
  if (!tree) throw new PullwrightError("git", `The mirror has no commit or tree ${revision}.`);
  return tree.id;
}

export async function openTree(mirror: Mirror, listings: Listings, revision: string): Promise<Tree> {
  const id = await treeIdOf(mirror, revision);
  const folders = new Map<string, Promise<ReadonlyMap<string, TreeItem>>>();
  const listing = lazy(() => listings.of(mirror, id));

  async function find(path: string): Promise<TreeItem | undefined> {
    let item: TreeItem | undefined = { mode: FOLDER_MODE, id };
    for (const name of path.split("/")) {
      if (!item || !isFolder(item)) return undefined;
      const folder: Promise<ReadonlyMap<string, TreeItem>> = folders.get(item.id) ?? readFolder(mirror, item.id);
      folders.set(item.id, folder);
      item = (await folder).get(name);
    }
    return item;
  }

  return {
    id,
    entries: listing,
    pathsIn: async (folder) => (folder === "." ? (await listing()).paths : (await listing()).below(folder)),
    pathsNamed: async (name) => (await listing()).named(name),
    async read(path) {
      const item = await find(path);
      if (!item || isFolder(item) || item.mode === "160000") return undefined;
      return (await mirror.objects.read(item.id))?.content;
    },
    async committedAt() {
      const commit = await mirror.objects.read(objectId(revision));
      const seconds = revision === id ? undefined : /^committer .*> (\d+) /m.exec(String(commit?.content))?.[1];
      return seconds === undefined ? undefined : Number(seconds) * 1000;
    },
  };
}
