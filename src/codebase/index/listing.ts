import { pathToBytes } from "../../domain/git-path.js";
import { type Mapped, type SealedFile, writeSealed } from "./sealed-file.js";
import type { Document } from "./segment.js";

const [TOTALS, PATHS, PATH_STARTS, BLOBS, DOCS, NEXT_COPY, FIRST_COPY, COPIES, LENGTHS] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

/** The document of a link, and of a file whose blob the repository lacks. It holds no term. */
export const NO_DOC = 0;

export interface ListedFile extends Document {
  readonly path: string;
}

/** Git's order, which is that of the paths' bytes. */
export function comparePaths(first: string, second: string): number {
  const shared = Math.min(first.length, second.length);
  for (let at = 0; at < shared; at++) {
    const left = first.charCodeAt(at);
    const right = second.charCodeAt(at);
    if (left === right) continue;
    return left < 0x80 || right < 0x80 ? left - right : Buffer.compare(pathToBytes(first), pathToBytes(second));
  }
  return first.length - second.length;
}

/** `files` are in git's order, and their documents are below `docCount`. */
export function writeListing(path: string, files: readonly ListedFile[], docCount: number): Promise<number> {
  const byFile = () => new Uint32Array(files.length);
  const byDoc = () => new Uint32Array(docCount);
  const [docs, nextCopy, firstCopy, copies, lengths] = [byFile(), byFile(), byDoc(), byDoc(), byDoc()];
  const starts = new Uint32Array(files.length + 1);
  const paths = Buffer.allocUnsafeSlow(files.reduce((sum, file) => sum + Buffer.byteLength(file.path), 0));
  const width = (files[0]?.blob.length ?? 0) / 2;
  const blobs = Buffer.allocUnsafeSlow(width * files.length);
  let [end, withTerms, terms] = [0, 0, 0];
  files.forEach((file, index) => {
    end += paths.write(file.path, end);
    starts[index + 1] = end;
    blobs.write(file.blob, index * width, "hex");
    docs[index] = file.doc;
    nextCopy[index] = firstCopy[file.doc] as number;
    firstCopy[file.doc] = index;
    (copies[file.doc] as number)++;
    lengths[file.doc] = file.length;
    withTerms += Math.sign(file.length);
    terms += file.length;
  });
  const totals = Float64Array.of(withTerms, terms);
  return writeSealed(path, [totals, paths, starts, blobs, docs, nextCopy, firstCopy, copies, lengths]);
}

/** Every file of one commit, numbered in git's order. */
export class Listing {
  readonly size: number;
  /** How many files hold any term, and how many terms they hold together. */
  readonly withTerms: number;
  readonly terms: number;
  /** By document: how many files have that content, and its length. */
  readonly copies: Mapped;
  readonly lengths: Mapped;
  private readonly paths: Mapped;
  private readonly starts: Mapped;
  private readonly blobs: Mapped;
  private readonly docs: Mapped;
  private readonly nextCopy: Mapped;
  private readonly firstCopy: Mapped;

  constructor(file: SealedFile) {
    [this.withTerms = 0, this.terms = 0] = new Float64Array(file.read(TOTALS).buffer, 0, 2);
    this.paths = file.map(PATHS);
    this.starts = file.map(PATH_STARTS);
    this.blobs = file.map(BLOBS);
    this.docs = file.map(DOCS);
    this.nextCopy = file.map(NEXT_COPY);
    this.firstCopy = file.map(FIRST_COPY);
    this.copies = file.map(COPIES);
    this.lengths = file.map(LENGTHS);
    this.size = this.docs.size / 4;
  }

  pathAt(index: number): string {
    const start = this.starts.word(index);
    const end = this.starts.word(index + 1);
    return this.paths.load(start, end).toString("utf8", start, end);
  }

  /** Much quicker than one at a time. */
  pathsIn(first: number, end: number): string[] {
    const starts = this.starts.words();
    const [from = 0, to = 0] = [starts[first], starts[end]];
    const text = this.paths.load(from, to).toString("utf8", from, to);
    const isAscii = text.length === to - from;
    const paths: string[] = [];
    for (let index = first; index < end; index++) {
      paths.push(
        isAscii
          ? text.slice((starts[index] as number) - from, (starts[index + 1] as number) - from)
          : this.pathAt(index),
      );
    }
    return paths;
  }

  docAt(index: number): number {
    return this.docs.word(index);
  }

  fileAt(index: number): ListedFile {
    const width = this.blobs.size / this.size;
    const blob = this.blobs
      .load(index * width, (index + 1) * width)
      .toString("hex", index * width, (index + 1) * width);
    const doc = this.docAt(index);
    return { path: this.pathAt(index), blob, doc, length: this.lengths.word(doc) };
  }

  indexOf(path: string): number | undefined {
    for (let low = 0, high = this.size; low < high; ) {
      const middle = (low + high) >>> 1;
      const order = comparePaths(this.pathAt(middle), path);
      if (order === 0) return middle;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return undefined;
  }

  /** Appends the numbers of the files that have this content. */
  collectCopies(doc: number, into: number[]): void {
    if (4 * doc >= this.copies.size) return;
    for (let left = this.copies.word(doc), index = this.firstCopy.word(doc); left > 0; left--) {
      into.push(index);
      if (left > 1) index = this.nextCopy.word(index);
    }
  }
}
