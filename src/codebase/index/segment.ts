import { PostingList } from "./posting-list.js";
import { RunReader } from "./run.js";
import { type Mapped, type SealedFile, writeSealed } from "./sealed-file.js";
import { HASH_VALUES } from "./term-hash.js";

const [RUN, DIRECTORY, BLOBS, DOCS, LENGTHS] = [0, 1, 2, 3, 4];
const BYTES_PER_BUCKET = 1024;

/** A blob as the index knows it. A document keeps its number for good, whichever segment holds it. */
export interface Document {
  readonly blob: string;
  readonly doc: number;
  readonly length: number;
}

/** The terms of some documents. */
export interface TermSource {
  /** The list is good until the next call. */
  postingsOf(hash: number): PostingList | undefined;
}

const bucketOf = (hash: number, buckets: number): number => Math.floor((hash / HASH_VALUES) * buckets);

/** Where each range of hashes starts in the run, and where the last ends. */
function directoryOf(run: Uint8Array): Uint32Array {
  const buckets = 2 ** (32 - Math.clz32(run.length / BYTES_PER_BUCKET));
  const starts = new Uint32Array(buckets + 1).fill(run.length);
  const reader = new RunReader(run);
  for (let bucket = 0; reader.hash !== Number.POSITIVE_INFINITY; reader.next()) {
    for (const last = bucketOf(reader.hash, buckets); bucket <= last; bucket++) starts[bucket] = reader.start;
  }
  return starts;
}

function findIn(bucket: Uint8Array, hash: number): PostingList | undefined {
  const reader = new RunReader(bucket);
  while (reader.hash < hash) reader.next();
  return reader.hash === hash ? new PostingList(reader.stored()) : undefined;
}

export function segmentInMemory(run: Uint8Array): TermSource {
  const starts = directoryOf(run);
  return {
    postingsOf(hash) {
      const bucket = bucketOf(hash, starts.length - 1);
      return findIn(run.subarray(starts[bucket], starts[bucket + 1]), hash);
    },
  };
}

/** Gives the file's size. */
export function writeSegment(path: string, run: Uint8Array, documents: readonly Document[]): Promise<number> {
  const sorted = documents.toSorted((first, second) => (first.blob < second.blob ? -1 : 1));
  return writeSealed(path, [
    run,
    directoryOf(run),
    Buffer.from(sorted.map(({ blob }) => blob).join(""), "hex"),
    Uint32Array.from(sorted, ({ doc }) => doc),
    Uint32Array.from(sorted, ({ length }) => length),
  ]);
}

export class Segment implements TermSource {
  private readonly starts: Mapped;
  private readonly blobs: Mapped;
  private readonly docs: Mapped;
  private readonly lengths: Mapped;

  constructor(private readonly file: SealedFile) {
    this.starts = file.map(DIRECTORY);
    this.blobs = file.map(BLOBS);
    this.docs = file.map(DOCS);
    this.lengths = file.map(LENGTHS);
  }

  postingsOf(hash: number): PostingList | undefined {
    const bucket = bucketOf(hash, this.starts.size / 4 - 1);
    const [start, end] = [this.starts.word(bucket), this.starts.word(bucket + 1)];
    return start < end ? findIn(this.file.read(RUN, start, end), hash) : undefined;
  }

  find(blob: string): Document | undefined {
    for (let low = 0, high = this.docs.size / 4; low < high; ) {
      const middle = (low + high) >>> 1;
      const found = this.blobAt(middle);
      if (found === blob) return this.documentAt(middle);
      if (found < blob) low = middle + 1;
      else high = middle;
    }
    return undefined;
  }

  run(): Uint8Array {
    return this.file.read(RUN);
  }

  docNumbers(): Uint32Array {
    return this.docs.words();
  }

  documents(): Document[] {
    return Array.from(this.docNumbers(), (_, index) => this.documentAt(index));
  }

  private documentAt(index: number): Document {
    return { blob: this.blobAt(index), doc: this.docs.word(index), length: this.lengths.word(index) };
  }

  private blobAt(index: number): string {
    const width = this.blobs.size / (this.docs.size / 4);
    const [start, end] = [index * width, (index + 1) * width];
    return this.blobs.load(start, end).toString("hex", start, end);
  }
}
