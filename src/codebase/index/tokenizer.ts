import { isUtf8 } from "node:buffer";
import { decodeText, utf16Encoding } from "../../domain/text.js";
import { finishHigh, finishLow, HIGH_BASE, hashOf, LOW_BASE, LOW_VALUES } from "./term-hash.js";
import { TOO_LONG, termsOf } from "./terms.js";

/** Only this much of a file is indexed. */
export const MAX_INDEXED_BYTES = 32 * 2 ** 20;
/** As far as git looks for a zero byte. */
const BINARY_PROBE_BYTES = 8000;

/** V8 optimises a function that is called often better than one that loops for long. */
const SPAN_BYTES = 2048;

// Unlike an import, a module's own constant is compiled in.
const HIGH = HIGH_BASE;
const LOW = LOW_BASE;

const FOLDED = 0xff;
const LOWER = 0x100;
const DIGIT = 0x200;
const UPPER = 0x400;
const UNDERSCORE = 0x800;
const WIDE = 0x1000;

/** For each byte of a word, its kind and its lower case. Zero for any other. */
const WORD_BYTES = Int32Array.from({ length: 256 }, (_, byte) => {
  const kind = [/[a-z]/, /\d/, /[A-Z]/, /_/, /[\x80-\xff]/].findIndex((test) => test.test(String.fromCharCode(byte)));
  return kind < 0 ? 0 : (LOWER << kind) | (LOWER << kind === UPPER ? byte + 32 : byte);
});

/** Each power of the two bases, side by side. */
const POWERS = new Int32Array(2 * TOO_LONG).fill(1);
for (let at = 2; at < POWERS.length; at++)
  POWERS[at] = Math.imul(POWERS[at - 2] as number, at % 2 ? LOW_BASE : HIGH_BASE);

export interface TermSink {
  /** The two halves of a term's hash. */
  add(high: number, low: number): void;
}

/** Finds in a file's bytes what `termsOf` finds in its text, without making a string of any ASCII word. */
export class Tokenizer {
  /** The polynomials of the current word's parts. */
  private readonly parts = new Int32Array(TOO_LONG + 2);

  constructor(private readonly sink: TermSink) {}

  read(content: Buffer): void {
    const bytes = content.subarray(0, MAX_INDEXED_BYTES);
    const wide = utf16Encoding(bytes) !== undefined;
    if (!wide && bytes.subarray(0, BINARY_PROBE_BYTES).includes(0)) return;
    const text = wide || !isUtf8(bytes) ? Buffer.from(decodeText(bytes)) : bytes;
    for (let at = 0; at < text.length; ) at = this.span(text, at);
  }

  /** Reads some words, and gives where it stopped. */
  private span(bytes: Buffer, from: number): number {
    const { parts, sink } = this;
    const table = WORD_BYTES;
    const size = bytes.length;
    let at = from;
    for (const end = Math.min(size, from + SPAN_BYTES); at < end; at++) {
      let entry = table[bytes[at] as number] as number;
      if (entry === 0) continue;
      const start = at;
      const isNumber = (entry & DIGIT) !== 0;
      let wordHigh = 0;
      let wordLow = 0;
      let found = 0;
      do {
        const partStart = at;
        let high = 0;
        let low = 0;
        if (entry & UNDERSCORE) {
          high = low = entry & FOLDED;
          entry = ++at < size ? (table[bytes[at] as number] as number) : 0;
        } else {
          while (entry & UPPER) {
            const next = at + 1 < size ? (table[bytes[at + 1] as number] as number) : 0;
            // The last capital before a small letter starts the next part.
            if (next & LOWER && at > partStart) break;
            high = (Math.imul(high, HIGH) + (entry & FOLDED)) | 0;
            low = (Math.imul(low, LOW) + (entry & FOLDED)) | 0;
            entry = next;
            at++;
          }
          while (entry & (LOWER | DIGIT)) {
            high = (Math.imul(high, HIGH) + (entry & FOLDED)) | 0;
            low = (Math.imul(low, LOW) + (entry & FOLDED)) | 0;
            entry = ++at < size ? (table[bytes[at] as number] as number) : 0;
          }
        }
        if (entry & WIDE || at - start >= TOO_LONG) return this.unusualWord(bytes, start);
        const length = at - partStart;
        wordHigh = (Math.imul(wordHigh, POWERS[2 * length] as number) + high) | 0;
        wordLow = (Math.imul(wordLow, POWERS[2 * length + 1] as number) + low) | 0;
        if (length > 1 && !isNumber && (entry !== 0 || partStart > start)) {
          parts[found++] = high;
          parts[found++] = low;
        }
      } while (entry !== 0);
      parts[found++] = wordHigh;
      parts[found++] = wordLow;
      for (let part = 0; part < found; part += 2) {
        const low = parts[part + 1] as number;
        sink.add(finishHigh(parts[part] as number, low), finishLow(low));
      }
    }
    return at;
  }

  /** For a word that is not ASCII or is too long. Gives where it ends. */
  private unusualWord(bytes: Buffer, start: number): number {
    let end = start;
    while (end < bytes.length && WORD_BYTES[bytes[end] as number] !== 0) end++;
    for (const term of termsOf(bytes.toString("utf8", start, end))) {
      const hash = hashOf(term);
      this.sink.add((hash / LOW_VALUES) | 0, (hash % LOW_VALUES) | 0);
    }
    return end;
  }
}
