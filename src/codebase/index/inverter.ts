import { sortedByHash } from "./radix-sort.js";
import { grown, Postings, RunWriter } from "./run.js";
import { joinHash } from "./term-hash.js";
import { type TermSink, Tokenizer } from "./tokenizer.js";

// A table of all of a batch's terms would miss the processor's cache at nearly every word. So a document's terms are
// counted in a table that fits it, appended to a log, and brought together by one sort.
const SLOT_BITS = 13;
const SLOTS = 1 << SLOT_BITS;
const MOST_TERMS = SLOTS / 4;

/** A slot of the table, and a record of the log, is these four numbers. */
const HIGH = 0;
const LOW = 1;
const COUNT = 2;
const DOC = 3;
const WIDTH = 4;

export interface Inverted {
  readonly run: Uint8Array<ArrayBuffer>;
  /** How many terms each document holds. */
  readonly lengths: Uint32Array;
}

/** Keeps its memory from one batch to the next. */
export class Inverter implements TermSink {
  private readonly tokenizer = new Tokenizer(this);
  private readonly table = new Int32Array(WIDTH * SLOTS);
  private readonly used = new Int32Array(MOST_TERMS);
  private terms = 0;
  private log: Int32Array = new Int32Array(WIDTH * MOST_TERMS);
  private spare = new Int32Array(0);
  private end = 0;
  private doc = 0;
  private length = 0;

  /** Indexes `contents` as the documents from `firstDoc` on. */
  invert(contents: readonly Buffer[], firstDoc: number): Inverted {
    this.end = 0;
    const lengths = Uint32Array.from(contents, (content, index) => {
      this.doc = firstDoc + index;
      this.length = 0;
      this.tokenizer.read(content);
      this.flush();
      return this.length;
    });
    if (this.spare.length < this.end) this.spare = new Int32Array(this.log.length);
    return { run: runOf(sortedByHash(this.log.subarray(0, this.end), this.spare.subarray(0, this.end))), lengths };
  }

  add(high: number, low: number): void {
    const { table } = this;
    let slot = WIDTH * (high >>> (32 - SLOT_BITS));
    for (; table[slot + COUNT] !== 0; slot = (slot + WIDTH) & (WIDTH * SLOTS - 1)) {
      if (table[slot + HIGH] !== high || table[slot + LOW] !== low) continue;
      (table[slot + COUNT] as number)++;
      return;
    }
    table[slot + HIGH] = high;
    table[slot + LOW] = low;
    table[slot + COUNT] = 1;
    this.used[this.terms++] = slot;
    if (this.terms === MOST_TERMS) this.flush();
  }

  private flush(): void {
    if (this.end + WIDTH * this.terms > this.log.length) this.log = grown(this.log, 2 * this.log.length);
    const { table, used, log, terms, doc } = this;
    let { end, length } = this;
    for (let term = 0; term < terms; term++, end += WIDTH) {
      const slot = used[term] as number;
      log[end + HIGH] = table[slot + HIGH] as number;
      log[end + LOW] = table[slot + LOW] as number;
      log[end + COUNT] = table[slot + COUNT] as number;
      log[end + DOC] = doc;
      length += table[slot + COUNT] as number;
      table[slot + COUNT] = 0;
    }
    this.end = end;
    this.length = length;
    this.terms = 0;
  }
}

function runOf(records: Int32Array): Uint8Array<ArrayBuffer> {
  const writer = new RunWriter(3 * records.length);
  const postings = new Postings();
  for (let at = 0; at < records.length; ) at = addTerm(records, at, postings, writer);
  return writer.finish().slice();
}

/** Gives where the next term starts. A long document may have several records of one term. */
function addTerm(records: Int32Array, start: number, postings: Postings, writer: RunWriter): number {
  const high = records[start + HIGH] as number;
  const low = records[start + LOW] as number;
  let at = start;
  postings.size = 0;
  for (; at < records.length && records[at + HIGH] === high && records[at + LOW] === low; at += WIDTH) {
    const count = records[at + COUNT] as number;
    if (at > start && records[at + DOC] === records[at + DOC - WIDTH])
      (postings.counts[postings.size - 1] as number) += count;
    else postings.push(records[at + DOC] as number, count);
  }
  writer.add(joinHash(high, low), postings);
  return at;
}
