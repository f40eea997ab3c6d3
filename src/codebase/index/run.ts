import { joinHash, LOW_VALUES } from "./term-hash.js";

// A run is a list of entries in order of their hashes. An entry is a term's hash in six bytes, the size of its
// postings, and those: for each document the gap from the one before and, unless it is one, the term's count.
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
  keep(wanted: Uint8Array | Uint32Array): void {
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
  private size = 0;

  constructor(expectedBytes: number) {
    this.bytes = new Uint8Array(expectedBytes);
  }

  add(hash: number, { docs, counts, size }: Postings): void {
    if (size === 0) return;
    this.reserve(HASH_BYTES + MAX_VARINT_BYTES * (1 + 2 * size));
    const { bytes } = this;
    const high = (hash / LOW_VALUES) >>> 0;
    const low = hash - high * LOW_VALUES;
    for (let byte = 0; byte < 4; byte++) bytes[this.size++] = high >>> (24 - 8 * byte);
    bytes[this.size++] = low >>> 8;
    bytes[this.size++] = low;
    // Nearly every list is short enough for its size to take one byte.
    const start = this.size + 1;
    let end = start;
    for (let index = 0, before = 0; index < size; index++) {
      const doc = docs[index] as number;
      const count = counts[index] as number;
      end = putVarint(bytes, end, 2 * (doc - before) + (count > 1 ? 1 : 0));
      if (count > 1) end = putVarint(bytes, end, count);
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
  }
}

function putVarint(bytes: Uint8Array, start: number, value: number): number {
  let at = start;
  let rest = value;
  for (; rest > 0x7f; rest >>>= 7) bytes[at++] = rest | 0x80;
  bytes[at] = rest;
  return at + 1;
}

export class RunReader {
  /** Infinite after the last entry. */
  hash = 0.5;
  /** Where the current entry begins. */
  start = 0;
  private at = 0;
  private end = 0;

  constructor(private readonly bytes: Uint8Array) {
    this.next();
  }

  next(): void {
    const { bytes, end } = this;
    this.start = end;
    if (end >= bytes.length) {
      this.hash = Number.POSITIVE_INFINITY;
      return;
    }
    let high = 0;
    for (let byte = 0; byte < 4; byte++) high = (high << 8) | (bytes[end + byte] as number);
    this.hash = joinHash(high, ((bytes[end + 4] as number) << 8) | (bytes[end + 5] as number));
    this.at = end + HASH_BYTES;
    const size = this.varint();
    this.end = this.at + size;
  }

  /** Appends the current entry's postings. */
  readInto(postings: Postings): void {
    for (let doc = 0; this.at < this.end; ) {
      const gap = this.varint();
      doc += gap >>> 1;
      postings.push(doc, gap & 1 ? this.varint() : 1);
    }
  }

  private varint(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++] as number;
      value |= (byte & 0x7f) << shift;
      if (!(byte & 0x80)) return value;
    }
  }
}
