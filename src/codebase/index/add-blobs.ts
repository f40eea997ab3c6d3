import type { Repository } from "../../ports/git.js";
import type { Inverted } from "./inverter.js";
import { MAX_RUNS } from "./merge-runs.js";
import type { Document } from "./segment.js";
import type { Catalog, Shelf } from "./shelf.js";
import type { Threads } from "./threads.js";
import { MAX_INDEXED_BYTES } from "./tokenizer.js";

const BATCH_BYTES = 16 * 2 ** 20;
const BATCH_FILES = 16_384;
/** Bounds the memory of a build, and what a killed one loses. */
export const MAX_SEGMENT_BYTES = 64 * 2 ** 20;

export interface Update {
  readonly shelf: Shelf;
  readonly repository: Repository;
  readonly threads: Threads;
  readonly signal: AbortSignal;
  onProgress?(done: number, total: number): void;
}

interface Batch {
  readonly blobs: readonly string[];
  readonly bytes: Uint8Array<SharedArrayBuffer>;
  readonly ends: readonly number[];
}

/** Indexes `blobs` and tells `found` of each that the repository has. The catalog is saved after every segment. */
export async function addBlobs(
  update: Update,
  before: Catalog,
  blobs: readonly string[],
  found: (document: Document) => void,
): Promise<Catalog> {
  const { shelf, threads, onProgress } = update;
  let catalog = before;
  let { nextDoc } = before;
  let done = 0;
  let runs: Inverted["run"][] = [];
  let documents: Document[] = [];
  const spare: SharedArrayBuffer[] = [];
  const runBytes = () => runs.reduce((sum, run) => sum + run.length, 0);

  async function flush(): Promise<void> {
    if (documents.length === 0) return;
    const name = shelf.newName("segment");
    const written = await threads.run("write", { path: shelf.pathOf(name), runs, documents }, runBytes());
    const segments = [...catalog.segments, { name, ...written }];
    catalog = shelf.save({ ...catalog, nextDoc: catalog.nextDoc + documents.length, segments });
    [runs, documents] = [[], []];
  }

  async function invert({ blobs, bytes, ends }: Batch) {
    const firstDoc = nextDoc;
    nextDoc += blobs.length;
    const { run, lengths } = await threads.run("invert", { bytes, ends, firstDoc }, bytes.length);
    if (bytes.buffer.byteLength === BATCH_BYTES) spare.push(bytes.buffer);
    return { run, added: blobs.map((blob, index) => ({ blob, doc: firstDoc + index, length: lengths[index] ?? 0 })) };
  }

  onProgress?.(0, blobs.length);
  for await (const { run, added } of inOrder(batchesOf(update, blobs, spare), threads.size, invert)) {
    runs.push(run);
    documents = documents.concat(added);
    added.forEach(found);
    done += added.length;
    if (done < blobs.length) onProgress?.(done, blobs.length);
    if (runs.length === MAX_RUNS || runBytes() > MAX_SEGMENT_BYTES) await flush();
  }
  await flush();
  onProgress?.(blobs.length, blobs.length);
  return catalog;
}

async function* batchesOf(
  { repository, signal }: Update,
  wanted: readonly string[],
  spare: SharedArrayBuffer[],
): AsyncIterable<Batch> {
  const start = (size: number) => ({
    blobs: [] as string[],
    ends: [] as number[],
    bytes: Buffer.from((size === BATCH_BYTES && spare.pop()) || new SharedArrayBuffer(size)),
  });
  let batch = start(BATCH_BYTES);
  let size = 0;
  for await (const { id, content } of repository.readBlobs(wanted, MAX_INDEXED_BYTES)) {
    signal.throwIfAborted();
    if (size + content.length > batch.bytes.length || batch.blobs.length === BATCH_FILES) {
      if (batch.blobs.length > 0) yield { ...batch, bytes: batch.bytes.subarray(0, size) };
      batch = start(Math.max(BATCH_BYTES, content.length));
      size = 0;
    }
    size += content.copy(batch.bytes, size);
    batch.blobs.push(id);
    batch.ends.push(size);
  }
  if (batch.blobs.length > 0) yield { ...batch, bytes: batch.bytes.subarray(0, size) };
}

/** Works on `width` items at a time, and gives the results in the items' order. */
async function* inOrder<Item, Result>(
  items: AsyncIterable<Item>,
  width: number,
  work: (item: Item) => Promise<Result>,
): AsyncIterable<Result> {
  const going: Promise<Result>[] = [];
  for await (const item of items) {
    if (going.length === width) yield await (going.shift() as Promise<Result>);
    const result = work(item);
    // Its failure is thrown when its turn comes.
    result.catch(() => {});
    going.push(result);
  }
  for (const result of going) yield await result;
}
