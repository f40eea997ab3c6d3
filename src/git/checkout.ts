import { linkSync, lstatSync, lutimesSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { onDisk, parentOf } from "../domain/git-path.js";
import type { CheckoutContents, CheckoutPlace, TreeEntry } from "../ports/git.js";
import { rawChanges } from "./diff.js";
import { exportHistory } from "./history.js";
import { type FileStamp, indexFile } from "./index-file.js";
import { listEntries } from "./listing.js";
import type { Mirror } from "./mirror.js";
import type { Source } from "./source.js";

const BATCH = 256;
/** Tools that compare whole seconds must see any edit as later than the checkout. */
export const checkoutSeconds = (): number => Math.floor(Date.now() / 1000) - 2;

export async function checkOut(mirror: Mirror, source: Source, place: CheckoutPlace, nearby?: CheckoutPlace) {
  const usable = nearby && (await mirror.objects.read(nearby.commit)) ? nearby : undefined;
  const entries = [...(await listEntries(mirror, place.commit)).values()];
  // Both must have ended before the caller may clear up after a failure.
  const history = exportHistory(mirror, source, place, usable);
  const files = writeFiles(mirror, entries, place, usable);
  await Promise.allSettled([history, files]);
  await history;
  const stamps = await files;
  await writeFile(join(place.gitFolder, "index"), indexFile(mirror.format, entries, stamps));
  return contentsOf(entries, stamps);
}

function contentsOf(entries: readonly TreeEntry[], stamps: ReadonlyMap<string, FileStamp>): CheckoutContents {
  return {
    fileCount: stamps.size,
    bytes: [...stamps.values()].reduce((sum, { size }) => sum + size, 0),
    submodules: entries.filter(({ mode }) => mode === "160000").map(({ path }) => path),
    missing: entries.filter(({ path }) => !stamps.has(path)).map(({ path }) => path),
  };
}

/** Writes blobs as they are: no attribute, filter or line-ending setting has a say. */
async function writeFiles(mirror: Mirror, entries: readonly TreeEntry[], place: CheckoutPlace, nearby?: CheckoutPlace) {
  const differing = new Set(nearby && (await rawChanges(mirror, nearby.commit, place.commit)).map(({ path }) => path));
  const modifiedSeconds = checkoutSeconds();
  const stamps = new Map<string, FileStamp>();
  const folders = new Set<string>();
  const makeFolder = (path: string) => {
    if (!folders.has(path)) mkdirSync(onDisk(`${place.files}/${path}`), { recursive: true });
    folders.add(path);
  };

  async function write({ path, mode, blob }: TreeEntry): Promise<FileStamp | undefined> {
    if (mode === "160000") {
      makeFolder(path);
      return { modifiedSeconds, size: 0 };
    }
    const target = onDisk(`${place.files}/${path}`);
    makeFolder(parentOf(path));
    const linked = nearby && !differing.has(path) && link(onDisk(`${nearby.files}/${path}`), target);
    if (linked) return linked;
    const content = (await mirror.objects.read(blob))?.content;
    if (!content) return undefined;
    if (mode === "120000") symlinkSync(content, target);
    else writeFileSync(target, content, { flag: "wx", mode: mode === "100755" ? 0o755 : 0o644 });
    lutimesSync(target, modifiedSeconds, modifiedSeconds);
    return { modifiedSeconds, size: content.length };
  }

  makeFolder(".git");
  for (let start = 0; start < entries.length; start += BATCH) {
    const batch = entries.slice(start, start + BATCH);
    const written = await Promise.allSettled(batch.map(write));
    for (const [index, { path }] of batch.entries()) {
      const result = written[index];
      if (result?.status === "rejected") throw result.reason;
      if (result?.value) stamps.set(path, result.value);
    }
    await setImmediate();
  }
  return stamps;
}

/** Undefined where the other checkout lacks the file, or the file system has no hard links. */
function link(source: string | Buffer, target: string | Buffer): FileStamp | undefined {
  try {
    linkSync(source, target);
  } catch {
    return undefined;
  }
  const { mtimeMs, size } = lstatSync(target);
  return { modifiedSeconds: Math.floor(mtimeMs / 1000), size };
}
