import type { PackOf } from "../ports/git.js";
import { asLines, objectId } from "./layout.js";
import type { Mirror } from "./mirror.js";

async function parentsOf(mirror: Mirror, commit: string): Promise<string[]> {
  const [headers = ""] = String((await mirror.objects.read(objectId(commit)))?.content).split("\n\n", 1);
  return Array.from(headers.matchAll(/^parent (\w+)$/gm), ([, id = ""]) => id);
}

export async function packCommit(mirror: Mirror, commit: string): Promise<Uint8Array> {
  const known = (await parentsOf(mirror, commit)).map((id) => `^${id}`);
  // A partial clone's mirror lacks blobs, which the next mirror may lack just as well.
  const options = ["--revs", "--stdout", "--quiet", "--window=0", "--missing=allow-any"];
  return mirror.git.bytes(["pack-objects", ...options], asLines([commit, ...known]));
}

/** A packed commit is kept only once its parents are here, so a restore that was cut short is done again. */
export async function restoreCommit(
  mirror: Mirror,
  commit: string,
  packOf: PackOf | undefined,
  fetch: (commit: string) => Promise<unknown>,
): Promise<void> {
  if (mirror.keeps(commit)) return;
  const pack = await packOf?.(commit);
  if (!pack) {
    if (!(await mirror.objects.read(objectId(commit)))) await fetch(commit);
    return;
  }
  await mirror.git.bytes(["index-pack", "--stdin"], pack);
  for (const parent of await parentsOf(mirror, commit)) await restoreCommit(mirror, parent, packOf, fetch);
  await mirror.keep(commit);
}
