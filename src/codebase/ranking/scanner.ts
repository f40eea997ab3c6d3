import type { Query } from "./query.js";
import { hashOfName, stemOf, wordEnd } from "./words.js";

const SLOTS = 1 << 15;
const UNKNOWN = -1;

/** Finds a query's terms in other texts. Each distinct word is stemmed once, so megabytes take milliseconds. */
export class Scanner {
  private readonly ids: ReadonlyMap<string, number>;
  private readonly hashes = new Int32Array(SLOTS);
  private readonly found = new Int16Array(SLOTS);
  private readonly openings: ReadonlySet<number>;

  constructor({ terms }: Pick<Query, "terms">) {
    this.ids = new Map(terms.map(({ stem }, id) => [stem, id]));
    this.openings = new Set(terms.map(({ stem }) => hashOfName(stem, 0, Math.min(3, stem.length))));
  }

  /** `run` counts the terms that stand directly before this one, with only spaces and signs between. */
  scan(text: string, visit: (term: number, offset: number, run: number) => void): void {
    let run = 0;
    for (let start = 0; start < text.length; ) {
      const end = text.charCodeAt(start) < 48 ? start : wordEnd(text, start);
      if (end === start) start++;
      else {
        const term = this.termAt(text, start, end);
        if (term === UNKNOWN) run = 0;
        else visit(term, start, run++);
        start = end;
      }
    }
  }

  /** The distinct terms of a short text. */
  termsIn(text: string): number[] {
    const terms: number[] = [];
    this.scan(text, (term) => terms.includes(term) || terms.push(term));
    return terms;
  }

  private termAt(text: string, start: number, end: number): number {
    const hash = hashOfName(text, start, end);
    const slot = hash & (SLOTS - 1);
    if (this.hashes[slot] !== hash) {
      const isPlain = text.charCodeAt(start) < 128;
      const may = !isPlain || this.openings.has(hashOfName(text, start, Math.min(end, start + 3)));
      this.hashes[slot] = hash;
      this.found[slot] = (may ? this.ids.get(stemOf(text.slice(start, end).toLowerCase())) : UNKNOWN) ?? UNKNOWN;
    }
    return this.found[slot] ?? UNKNOWN;
  }
}
