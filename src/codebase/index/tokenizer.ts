import { isUtf8 } from "node:buffer";
import { decodeText, utf16Encoding } from "../../domain/text.js";
import { finishHigh, finishLow, HIGH_SEED, hashOf, LOW_SEED, LOW_VALUES, stepHigh, stepLow } from "./term-hash.js";
import { TOO_LONG, termsOf } from "./terms.js";

/** Only this much of a file is indexed. */
export const MAX_INDEXED_BYTES = 32 * 2 ** 20;
/** As far as git looks for a zero byte. */
const BINARY_PROBE_BYTES = 8000;

const LOWER = 1;
const UPPER = 2;
const DIGIT = 4;
const UNDERSCORE = 8;
const WIDE = 16;
const KINDS = 0xff;
/** For each byte of a word: its kind, and above that the byte in lower case. Zero for any other. */
const WORD_BYTES = Int32Array.from({ length: 256 }, (_, byte) => {
  const kind = [/[a-z]/, /[A-Z]/, /\d/, /_/, /[\x80-\xff]/].findIndex((test) => test.test(String.fromCharCode(byte)));
  return kind < 0 ? 0 : (1 << kind) | ((1 << kind === UPPER ? byte + 32 : byte) << 8);
});

export interface TermSink {
  /** The two halves of a term's hash. */
  add(high: number, low: number): void;
}

/** Gives `sink` what `termsOf` gives for the file's text, without making a string of any ASCII word. */
export function tokenize(content: Buffer, sink: TermSink): void {
  const bytes = content.subarray(0, MAX_INDEXED_BYTES);
  const wide = utf16Encoding(bytes) !== undefined;
  if (!wide && bytes.subarray(0, BINARY_PROBE_BYTES).includes(0)) return;
  scan(wide || !isUtf8(bytes) ? Buffer.from(decodeText(bytes)) : bytes, sink);
}

function scan(bytes: Buffer, sink: TermSink): void {
  // A local is read faster than a module's constant.
  const table = WORD_BYTES;
  const size = bytes.length;
  for (let at = 0; at < size; at++) {
    if (table[bytes[at] as number] === 0) continue;
    const start = at;
    let seen = 0;
    let high = HIGH_SEED;
    let low = LOW_SEED;
    for (; at < size; at++) {
      const entry = table[bytes[at] as number] as number;
      if (entry === 0) break;
      seen |= entry;
      high = stepHigh(high, entry >>> 8);
      low = stepLow(low, entry >>> 8);
    }
    if (seen & WIDE) {
      addText(bytes.toString("utf8", start, at), sink);
      continue;
    }
    if (at - start >= TOO_LONG) continue;
    sink.add(finishHigh(high, low), finishLow(low));
    if (seen & (UPPER | UNDERSCORE)) addParts(bytes, start, at, sink);
  }
}

function addParts(bytes: Buffer, start: number, end: number, sink: TermSink): void {
  const table = WORD_BYTES;
  if ((table[bytes[start] as number] as number) & DIGIT) return;
  for (let at = start; at < end; ) {
    const from = at;
    let before = 0;
    let high = HIGH_SEED;
    let low = LOW_SEED;
    for (; at < end; at++) {
      const entry = table[bytes[at] as number] as number;
      const kind = entry & KINDS;
      if (kind === UNDERSCORE) break;
      if (kind === UPPER && before !== 0) {
        if (before !== UPPER || (at + 1 < end && (table[bytes[at + 1] as number] as number) & LOWER)) break;
      }
      before = kind;
      high = stepHigh(high, entry >>> 8);
      low = stepLow(low, entry >>> 8);
    }
    if (at === from) at++;
    else if (at - from > 1 && at - from < end - start) sink.add(finishHigh(high, low), finishLow(low));
  }
}

function addText(text: string, sink: TermSink): void {
  for (const term of termsOf(text)) {
    const hash = hashOf(term);
    sink.add((hash / LOW_VALUES) | 0, (hash % LOW_VALUES) | 0);
  }
}
