import { rmSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { errorCode, explain, PullwrightError } from "../../domain/errors.js";
import { namesIn } from "../../workspace/disk.js";
import { tryLock } from "../../workspace/lock.js";
import { isAbandoned } from "../../workspace/owner.js";
import type { Update } from "./add-blobs.js";
import { addCommit } from "./add-commit.js";
import { DamagedIndex } from "./sealed-file.js";
import type { Catalog, Shelf, StoredCommit } from "./shelf.js";
import { Threads } from "./threads.js";
import { keepOnly, tidy } from "./tidy.js";

const LOCK = "lock";
const DRAFTS = "locking";
const DRAFT_PATIENCE_MS = 3600_000;
/** Views hold arrays as long as the highest document number, so an index with far more numbers than documents starts anew. */
const isSparse = ({ nextDoc, segments }: Catalog): boolean =>
  nextDoc > 2 ** 20 + 4 * segments.reduce((sum, { documents }) => sum + documents, 0);

/** Lets whatever else is kept by blob drop the blobs that the index has dropped. */
type Retain = (isNeeded: (blob: string) => boolean) => Promise<void>;

function holdsBlob(shelf: Shelf, catalog: Catalog): (blob: string) => boolean {
  const segments = catalog.segments.map((segment) => shelf.segment(segment));
  return (blob) => segments.some((segment) => segment.find(blob));
}

/** Brings `commit` into the index. Undefined while someone else is writing. */
export function update(
  spec: Omit<Update, "threads">,
  commit: string,
  retain: Retain,
): Promise<StoredCommit | undefined> {
  const { shelf, signal } = spec;
  return writing(shelf, signal, async (threads) => {
    if (isSparse(shelf.catalog())) shelf.empty();
    const before = shelf.catalog();
    const stored = shelf.load(before, commit);
    if (stored?.missing.length === 0) return stored;
    const catalog = await tidy({ shelf, threads }, await addCommit({ ...spec, threads }, before, commit), commit);
    shelf.sweep(catalog);
    if (Object.keys(before.commits).some((old) => !catalog.commits[old])) await retain(holdsBlob(shelf, catalog));
    return shelf.load(catalog, commit);
  });
}

/** Gives the number of commits forgotten. Undefined while someone else is writing. */
export async function forget(
  shelf: Shelf,
  usedBefore: number,
  signal: AbortSignal,
  retain: Retain,
): Promise<number | undefined> {
  const removed = await writing(shelf, signal, async (threads) => {
    const before = shelf.catalog();
    const commits = shelf.commitsByUse(before);
    const kept = commits.filter(({ usedAt }) => Math.floor(usedAt) > usedBefore);
    if (kept.length > 0) {
      const catalog = await keepOnly({ shelf, threads }, before, kept, 0);
      shelf.sweep(catalog);
      await retain(holdsBlob(shelf, catalog));
    } else {
      shelf.empty();
      const others = namesIn(shelf.folder).filter((name) => name !== LOCK && name !== DRAFTS);
      for (const name of others) rmSync(shelf.pathOf(name), { recursive: true, force: true });
    }
    return commits.length - kept.length;
  });
  // Only an empty folder goes.
  for (const folder of [shelf.pathOf(DRAFTS), shelf.folder]) await rmdir(folder).catch(() => {});
  return removed;
}

/** Does `work` under the shelf's lock. If it meets damage, it is done again on an empty shelf. */
async function writing<Result>(shelf: Shelf, signal: AbortSignal, work: (threads: Threads) => Promise<Result>) {
  const release = tryLock(shelf.pathOf(LOCK), shelf.pathOf(DRAFTS));
  if (!release) return undefined;
  const threads = new Threads(signal);
  try {
    for (const draft of namesIn(shelf.pathOf(DRAFTS)).map((name) => shelf.pathOf(`${DRAFTS}/${name}`))) {
      if (isAbandoned(draft, DRAFT_PATIENCE_MS)) rmSync(draft, { recursive: true, force: true });
    }
    return await work(threads).catch((error: unknown) => {
      if (!(error instanceof DamagedIndex)) throw error;
      shelf.empty();
      return work(threads);
    });
  } catch (error) {
    signal.throwIfAborted();
    if (!errorCode(error) || errorCode(error)?.startsWith("ERR_")) throw error;
    const message = `The index in ${shelf.folder} cannot be written: ${explain(error)}`;
    throw new PullwrightError("store", message, "Make room on that disk, or set PULLWRIGHT_HOME.", { cause: error });
  } finally {
    await threads.close();
    release();
  }
}
