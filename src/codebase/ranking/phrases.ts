import type { Query } from "./query.js";
import type { Scanner } from "./scanner.js";

export interface Phrase {
  readonly terms: readonly number[];
  /** The query's line, and where on it the phrase starts. */
  readonly line: number;
  readonly offset: number;
}

/** This many words in a row are taken for a quotation. A message's placeholders break it, so it cannot be long. */
export const QUOTE_WORDS = 5;

/** The query's pairs of neighbouring words, and its longer runs. */
export class Phrases {
  private readonly known = new Map<number, Phrase>();

  constructor({ lines, terms }: Query, scanner: Scanner) {
    for (const [line, text] of lines.entries()) {
      const seen: number[] = [];
      const offsets: number[] = [];
      scanner.scan(text, (term, offset, run) => {
        seen.push(term);
        offsets.push(offset);
        for (const length of [2, QUOTE_WORDS]) {
          if (run < length - 1) continue;
          const phrase = { terms: seen.slice(-length), line, offset: offsets.at(-length) ?? 0 };
          const key = keyOf(seen, length);
          const telling = phrase.terms.filter((id) => terms[id]?.rarity).length;
          if (telling >= 2 && !this.known.has(key)) this.known.set(key, phrase);
        }
      });
    }
  }

  /** The phrase that the last `length` of `terms` make. */
  ending(terms: readonly number[], length: number): Phrase | undefined {
    return this.known.get(keyOf(terms, length));
  }
}

function keyOf(terms: readonly number[], length: number): number {
  let key = length;
  for (let at = terms.length - length; at < terms.length; at++) key = Math.imul(key ^ (terms[at] ?? 0), 16777619);
  return key >> 1;
}
