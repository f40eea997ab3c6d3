import { decodeText } from "../../domain/text.js";
import { type Heading, headingsOf } from "./headings.js";
import { type Phrase, type Phrases, QUOTE_WORDS } from "./phrases.js";
import type { Scanner } from "./scanner.js";

/** A definition, or a part of a long one. */
export interface Passage {
  readonly heading?: Heading;
  readonly offset: number;
  readonly length: number;
  /** By term. */
  readonly counts: ReadonlyMap<number, number>;
}

/** What a file has in common with a query. */
export interface Reading {
  readonly text: string;
  readonly headings: readonly Heading[];
  /** Those that hold a term. */
  readonly passages: readonly Passage[];
  /** By term. */
  readonly counts: Uint32Array;
  readonly phrases: ReadonlyMap<Phrase, number>;
  /** Each term as it was met, and where. */
  readonly seen: readonly number[];
  readonly offsets: readonly number[];
}

const LONGEST_READ = 320 * 1024;
const LONGEST_PASSAGE = 4000;

export interface Reader {
  readonly scanner: Scanner;
  readonly phrases: Phrases;
  readonly termCount: number;
}

export function readFile(path: string, bytes: Buffer | undefined, reader: Reader): Reading {
  const text = bytes ? decodeText(wholeLines(bytes)) : "";
  const headings = headingsOf(path, text);
  const passages: Passage[] = [];
  const counts = new Uint32Array(reader.termCount);
  const phrases = new Map<Phrase, number>();
  const seen: number[] = [];
  const offsets: number[] = [];
  const meet = (length: number): void => {
    const phrase = reader.phrases.ending(seen, length);
    if (phrase) phrases.set(phrase, (phrases.get(phrase) ?? 0) + 1);
  };
  let next = 0;
  let end = 0;
  let own = new Map<number, number>();
  reader.scanner.scan(text, (term, offset, run) => {
    if (offset >= end) {
      while ((headings[next]?.offset ?? Number.POSITIVE_INFINITY) <= offset) next++;
      const heading = headings[next - 1];
      const start = Math.max(end, heading?.offset ?? 0, offset - LONGEST_PASSAGE / 2);
      end = Math.min(headings[next]?.offset ?? text.length, start + LONGEST_PASSAGE);
      own = new Map();
      passages.push({ heading, offset: start, length: end - start, counts: own });
    }
    own.set(term, (own.get(term) ?? 0) + 1);
    counts[term] = (counts[term] ?? 0) + 1;
    seen.push(term);
    offsets.push(offset);
    if (run >= 1) meet(2);
    if (run >= QUOTE_WORDS - 1) meet(QUOTE_WORDS);
  });
  return { text, headings, passages, counts, phrases, seen, offsets };
}

/** Half a character at the cut would make the whole file look like another encoding. */
function wholeLines(bytes: Buffer): Buffer {
  if (bytes.length <= LONGEST_READ) return bytes;
  const cut = bytes.lastIndexOf(10, LONGEST_READ);
  return bytes.subarray(0, cut > 0 ? cut : LONGEST_READ);
}
