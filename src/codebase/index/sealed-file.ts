import { closeSync, fstatSync, futimesSync, openSync, readSync, rmSync, type Stats } from "node:fs";
import { open } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { errorCode, PullwrightError } from "../../domain/errors.js";

// A sealed file is its sections, padded to whole pages; a checksum for each page; the sections' sizes; and a trailer
// with the number of pages, the number of sections and a checksum of all that follows the pages.
const PAGE = 4096;
const TRAILER_WORDS = 3;
/** Every sealed file bears this time, so a write to it shows without reading it. */
const SEAL_SECONDS = 1e9;
/** A file of at most this size is checked whole whenever it is opened, and so need not be flushed. */
const SMALL_BYTES = 2 ** 20;

export class DamagedIndex extends PullwrightError {
  constructor(readonly path: string) {
    super("store", `The index file ${path} is damaged.`, "Try again: the index rebuilds itself.");
  }
}

const pagesFor = (bytes: number): number => Math.ceil(bytes / PAGE);
export const bytesOf = (view: ArrayBufferView): Buffer => Buffer.from(view.buffer, view.byteOffset, view.byteLength);

/** Gives the file's size. */
export async function writeSealed(path: string, sections: readonly ArrayBufferView[]): Promise<number> {
  const chunks: Buffer[] = [];
  const sums: number[] = [];
  for (const bytes of sections.map(bytesOf)) {
    const whole = bytes.length - (bytes.length % PAGE);
    const padded = Buffer.concat([bytes.subarray(whole)], pagesFor(bytes.length - whole) * PAGE);
    for (const chunk of [bytes.subarray(0, whole), padded]) {
      for (let at = 0; at < chunk.length; at += PAGE) sums.push(crc32(chunk.subarray(at, at + PAGE)));
      chunks.push(chunk);
    }
  }
  const tail = Uint32Array.from([...sums, ...sections.map((part) => part.byteLength), sums.length, sections.length, 0]);
  tail[tail.length - 1] = crc32(bytesOf(tail.subarray(0, -1)));
  const size = sums.length * PAGE + tail.byteLength;
  const file = await open(path, "wx", 0o600);
  try {
    for (const chunk of [...chunks, bytesOf(tail)]) if (chunk.length > 0) await file.appendFile(chunk);
    if (size > SMALL_BYTES) await file.datasync();
    await file.utimes(SEAL_SECONDS, SEAL_SECONDS);
  } finally {
    await file.close();
  }
  return size;
}

/** An immutable file, read page by page. No byte leaves it unchecked. */
export class SealedFile {
  readonly sizes: readonly number[];
  private readonly firstPages: number[] = [0];
  private readonly sums: Uint32Array;
  private scratch = Buffer.of();

  /** The caller closes `descriptor`. */
  constructor(
    private readonly path: string,
    readonly descriptor: { number: number },
  ) {
    const status = fstatSync(descriptor.number);
    const [pages = 0, sections = 0, sum] = this.words(status.size - 4 * TRAILER_WORDS, TRAILER_WORDS);
    const words = pages + sections + TRAILER_WORDS;
    if (pages * PAGE + 4 * words !== status.size) throw this.damaged();
    this.sums = this.words(pages * PAGE, words - 1);
    if (crc32(bytesOf(this.sums)) !== sum) throw this.damaged();
    this.sizes = Array.from(this.sums.subarray(pages, pages + sections));
    for (const size of this.sizes) this.firstPages.push((this.firstPages.at(-1) ?? 0) + pagesFor(size));
    if (status.size <= SMALL_BYTES || !isSealed(status)) this.checkWhole(pages);
    if (!isSealed(status)) futimesSync(descriptor.number, SEAL_SECONDS, SEAL_SECONDS);
  }

  /** The bytes are good until the next call. */
  read(section: number, start = 0, end = this.sizes[section] ?? 0): Buffer {
    const first = Math.floor(start / PAGE);
    const size = (pagesFor(end) - first) * PAGE;
    if (this.scratch.length < size) this.scratch = Buffer.allocUnsafeSlow(size);
    this.readPages((this.firstPages[section] ?? 0) + first, this.scratch.subarray(0, size));
    return this.scratch.subarray(start - first * PAGE, end - first * PAGE);
  }

  /** A section in memory, of which only the pages asked for are read, and those once. */
  map(section: number): Mapped {
    const size = this.sizes[section] ?? 0;
    const loaded = new Uint8Array(pagesFor(size));
    const bytes = Buffer.allocUnsafeSlow(loaded.length * PAGE);
    const words = new Uint32Array(bytes.buffer, 0, size >>> 2);
    const load = (start: number, end: number): Buffer => {
      for (let page = Math.floor(start / PAGE), last = pagesFor(end); page < last; page++) {
        if (loaded[page]) continue;
        const first = page;
        while (page + 1 < last && !loaded[page + 1]) page++;
        this.readPages((this.firstPages[section] ?? 0) + first, bytes.subarray(first * PAGE, (page + 1) * PAGE));
        loaded.fill(1, first, page + 1);
      }
      return bytes;
    };
    return {
      size,
      load,
      word: (index) => (load(4 * index, 4 * index + 4) && words[index]) as number,
      words: () => load(0, size) && words,
    };
  }

  private checkWhole(pages: number): void {
    const bytes = Buffer.allocUnsafeSlow(Math.min(SMALL_BYTES, pages * PAGE));
    for (let page = 0; page < pages; page += bytes.length / PAGE) {
      this.readPages(page, bytes.subarray(0, (pages - page) * PAGE));
    }
  }

  private readPages(first: number, into: Buffer): void {
    this.fill(into, first * PAGE);
    for (let at = 0; at < into.length; at += PAGE) {
      if (crc32(into.subarray(at, at + PAGE)) !== this.sums[first + at / PAGE]) throw this.damaged();
    }
  }

  private words(position: number, count: number): Uint32Array {
    const words = new Uint32Array(count);
    this.fill(bytesOf(words), position);
    return words;
  }

  private fill(into: Buffer, position: number): void {
    if (this.descriptor.number < 0) throw new PullwrightError("store", "The index was closed while it was being read.");
    if (position < 0 || readSync(this.descriptor.number, into, 0, into.length, position) < into.length) {
      throw this.damaged();
    }
  }

  /** Without the file, whoever opens the index next sees that it must be rebuilt. */
  private damaged(): DamagedIndex {
    rmSync(this.path, { force: true });
    return new DamagedIndex(this.path);
  }
}

export interface Mapped {
  readonly size: number;
  /** The whole section, with at least this range of it read. */
  load(start: number, end: number): Buffer;
  word(index: number): number;
  words(): Uint32Array;
}

export const isSealed = (status: Stats): boolean => status.mtimeMs === SEAL_SECONDS * 1000;

export function openSealed(path: string): SealedFile {
  const descriptor = { number: -1 };
  try {
    descriptor.number = openSync(path, "r");
    return new SealedFile(path, descriptor);
  } catch (error) {
    closeSealed(descriptor);
    throw ["ENOENT", "EISDIR", "EIO"].includes(errorCode(error) ?? "") ? new DamagedIndex(path) : error;
  }
}

export function closeSealed(descriptor: SealedFile["descriptor"]): void {
  if (descriptor.number >= 0) closeSync(descriptor.number);
  descriptor.number = -1;
}
