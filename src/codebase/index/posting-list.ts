import { Varints } from "./varints.js";

/**
 * One term's postings in one segment, as they are stored. A ticket's terms have millions, so they are used without being
 * unpacked, in loops for the numbers of one byte that nearly all are. Documents beyond a given array came with later
 * commits, and are passed over.
 */
export class PostingList extends Varints {
  private doc = 0;
  private count = 0;

  /** The sum of `copies` over the documents. */
  sumOf(copies: Uint32Array): number {
    const { bytes } = this;
    let sum = 0;
    for (this.rewind(); this.step(copies.length); ) {
      let { at, doc } = this;
      sum += copies[doc] as number;
      for (; at < bytes.length; at = (at + 2) | 0) {
        const gap = bytes[at] as number;
        const next = (doc + gap) | 0;
        if ((gap | (bytes[at + 1] as number)) > 0x7f || next >= copies.length) break;
        doc = next;
        sum = (sum + (copies[doc] as number)) | 0;
      }
      this.at = at;
      this.doc = doc;
    }
    return sum;
  }

  /** A document earns half of `gain` where its count equals its entry in `halves`. */
  addScores(scores: Float64Array, gain: number, halves: Float32Array): void {
    const { bytes } = this;
    for (this.rewind(); this.step(scores.length); ) {
      let { at, doc, count } = this;
      for (; ; at = (at + 2) | 0) {
        (scores[doc] as number) += (gain * count) / (count + (halves[doc] as number));
        if (at === bytes.length) break;
        const gap = bytes[at] as number;
        count = bytes[at + 1] as number;
        const next = (doc + gap) | 0;
        if ((gap | count) > 0x7f || next >= scores.length) break;
        doc = next;
      }
      this.at = at;
      this.doc = doc;
    }
  }

  addCounts(byDoc: Map<number, number>): void {
    for (this.rewind(); this.step(Number.POSITIVE_INFINITY); ) byDoc.set(this.doc, this.count);
  }

  private rewind(): void {
    this.at = 0;
    this.doc = 0;
  }

  private step(docCount: number): boolean {
    if (this.at === this.bytes.length) return false;
    this.doc += this.varintAt(this.at);
    this.count = this.varintAt(this.at);
    return this.doc < docCount;
  }
}
