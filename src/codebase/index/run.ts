import { joinHash, LOW_VALUES } from "./term-hash.js";
import { putVarint, Varints } from "./varints.js";

// A run is a list of entries in order of their hashes. An entry is a term's hash in six bytes, the size of its
// postings, and those: for each document the gap from the one before and the term's count.
const HASH_BYTES = 6;
const MAX_VARINT_BYTES = 5;

export function grown(array: Int32Array, length: number): Int32Array {
  const larger = new Int32Array(length);
  larger.set(array);
  return larger;
}

/** One term's documents, ascending, and how often each holds it. Made to be filled again and again. */
export class Postings {
  docs: Int32Array = new Int32Array(256);
  counts: Int32Array = new Int32Array(256);
  size = 0;

  push(doc: number, count: number): void {
    if (this.size === this.docs.length) {
      this.docs = grown(this.docs, 2 * this.size);
      this.counts = grown(this.counts, 2 * this.size);
    }
    this.docs[this.size] = doc;
    this.counts[this.size++] = count;
  }

  /** Keeps the documents for which `wanted` is not zero. */
  keep(wanted: Uint8Array): void {
    const { docs, counts, size } = this;
    let kept = 0;
    for (let index = 0; index < size; index++) {
      const doc = docs[index] as number;
      if (!wanted[doc]) continue;
      docs[kept] = doc;
      counts[kept++] = counts[index] as number;
    }
    this.size = kept;
  }
}

export class RunWriter {
  private bytes: Uint8Array<ArrayBuffer>;
  private view: DataView;
  private size = 0;

  constructor(expectedBytes: number) {
    this.bytes = new Uint8Array(expectedBytes);
    this.view = new DataView(this.bytes.buffer);
  }

  add(hash: number, { docs, counts, size }: Postings): void {
    if (size === 0) return;
    this.reserve(HASH_BYTES + MAX_VARINT_BYTES * (1 + 2 * size));
    const { bytes } = this;
    const high = (hash / LOW_VALUES) >>> 0;
    const low = hash - high * LOW_VALUES;
    this.view.setUint32(this.size, high);
    this.view.setUint16(this.size + 4, low);
    this.size += HASH_BYTES;
    // Nearly every list is short enough for its size to take one byte.
    const start = this.size + 1;
    let end = start;
    for (let index = 0, before = 0; index < size; index++) {
      const doc = docs[index] as number;
      const count = counts[index] as number;
      end = putVarint(bytes, end, doc - before);
      end = putVarint(bytes, end, count);
      before = doc;
    }
    const extra = Math.floor((31 - Math.clz32(end - start)) / 7);
    if (extra > 0) bytes.copyWithin(start + extra, start, end);
    putVarint(bytes, this.size, end - start);
    this.size = end + extra;
  }

  finish(): Uint8Array<ArrayBuffer> {
    return this.bytes.subarray(0, this.size);
  }

  private reserve(more: number): void {
    if (this.size + more <= this.bytes.length) return;
    const larger = new Uint8Array(2 * (this.size + more));
    larger.set(this.finish());
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }
}

export class RunReader extends Varints {
  /** Infinite after the last entry. */
  hash = 0.5;
  /** Where the current entry begins. */
  start = 0;
  private end = 0;
  private readonly view: DataView;

  constructor({ buffer, byteOffset, length }: Uint8Array) {
    super(new Uint8Array(buffer, byteOffset, length));
    this.view = new DataView(buffer, byteOffset, length);
    this.next();
  }

  next(): void {
    const { bytes, end } = this;
    this.start = end;
    if (end >= bytes.length) {
      this.hash = Number.POSITIVE_INFINITY;
      return;
    }
    this.hash = joinHash(this.view.getInt32(end), this.view.getUint16(end + 4));
    const size = this.varintAt(end + HASH_BYTES);
    this.end = this.at + size;
  }

  /** Appends the current entry's postings. */
  readInto(postings: Postings): void {
    for (let doc = 0; this.at < this.end; ) {
      doc += this.varintAt(this.at);
      postings.push(doc, this.varintAt(this.at));
    }
  }

  /** The current entry's postings, as they are stored. */
  stored(): Uint8Array {
    return this.bytes.subarray(this.at, this.end);
  }
}
