import { randomInt } from "node:crypto";
import { grown, Postings, RunWriter } from "./run.js";
import { joinHash, LOW_VALUES } from "./term-hash.js";
import { type TermSink, tokenize } from "./tokenizer.js";

/** A slot holds a hash's two halves and the place of the term's last posting, which is never zero. */
const SLOT = 3;
/** A posting holds a document, a count and the place of the term's posting before it. */
const POSTING = 3;

export interface Inverted {
  readonly run: Uint8Array<ArrayBuffer>;
  /** How many terms each document holds. */
  readonly lengths: Uint32Array;
}

/** Indexes `contents` as the documents from `firstDoc` on. */
export function invert(contents: readonly Buffer[], firstDoc: number): Inverted {
  const inverter = new Inverter();
  const lengths = Uint32Array.from(contents, (content, index) => inverter.addDocument(firstDoc + index, content));
  return { run: inverter.finish(), lengths };
}

class Inverter implements TermSink {
  // Random, so that no file can be written to crowd one end of the table.
  private readonly spread = randomInt(2 ** 29) * 2 + 1;
  private bits = 10;
  private slots = new Int32Array(SLOT << this.bits);
  private terms = 0;
  private log: Int32Array = new Int32Array(POSTING << this.bits);
  private logEnd = POSTING;
  private doc = 0;
  private docStart = 0;
  private length = 0;

  addDocument(doc: number, content: Buffer): number {
    this.doc = doc;
    this.docStart = this.logEnd;
    this.length = 0;
    tokenize(content, this);
    return this.length;
  }

  add(high: number, low: number): void {
    this.length++;
    const slot = this.slotOf(high, low);
    const last = this.slots[slot + 2] as number;
    if (last >= this.docStart) (this.log[last + 1] as number)++;
    else this.addPosting(slot, high, low, last);
  }

  finish(): Uint8Array<ArrayBuffer> {
    const { slots, log } = this;
    const hashes = new Float64Array(this.terms);
    for (let slot = 0, term = 0; slot < slots.length; slot += SLOT) {
      if (slots[slot + 2] !== 0) hashes[term++] = joinHash(slots[slot] as number, slots[slot + 1] as number);
    }
    hashes.sort();
    const writer = new RunWriter(10 * this.terms + this.logEnd);
    const postings = new Postings();
    const places = new Int32Array(this.logEnd / POSTING);
    for (let term = 0; term < hashes.length; term++) {
      const hash = hashes[term] as number;
      const high = Math.floor(hash / LOW_VALUES);
      let place = slots[this.slotOf(high | 0, (hash - high * LOW_VALUES) | 0) + 2] as number;
      let count = 0;
      for (; place !== 0; place = log[place + 2] as number) places[count++] = place;
      postings.size = 0;
      while (count > 0) {
        place = places[--count] as number;
        postings.push(log[place] as number, log[place + 1] as number);
      }
      writer.add(hash, postings);
    }
    return writer.finish();
  }

  private slotOf(high: number, low: number): number {
    const { slots } = this;
    let slot = SLOT * (Math.imul(high, this.spread) >>> (32 - this.bits));
    while (slots[slot + 2] !== 0 && (slots[slot] !== high || slots[slot + 1] !== low)) {
      slot += SLOT;
      if (slot === slots.length) slot = 0;
    }
    return slot;
  }

  private addPosting(slot: number, high: number, low: number, last: number): void {
    if (this.logEnd === this.log.length) this.log = grown(this.log, 4 * this.logEnd);
    const { log, logEnd } = this;
    log[logEnd] = this.doc;
    log[logEnd + 1] = 1;
    log[logEnd + 2] = last;
    this.fill(slot, high, low, logEnd);
    this.logEnd += POSTING;
    if (last === 0 && ++this.terms > 1 << (this.bits - 1)) this.enlarge();
  }

  private fill(slot: number, high: number, low: number, last: number): void {
    this.slots[slot] = high;
    this.slots[slot + 1] = low;
    this.slots[slot + 2] = last;
  }

  private enlarge(): void {
    const old = this.slots;
    this.slots = new Int32Array(SLOT << ++this.bits);
    for (let slot = 0; slot < old.length; slot += SLOT) {
      const high = old[slot] as number;
      const low = old[slot + 1] as number;
      if (old[slot + 2] !== 0) this.fill(this.slotOf(high, low), high, low, old[slot + 2] as number);
    }
  }
}
