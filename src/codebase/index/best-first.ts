import { Heap } from "./heap.js";

/** As shares of the highest score. */
const BAND_FLOORS = [0.3, 0.1, 0];

/**
 * The live documents that have a score, those of equal score together.
 * Nearly all have some, and few are wanted, so they are put in order a band at a time.
 */
export function* bestFirst(scores: Float64Array, copies: Uint32Array): Iterable<{ score: number; docs: number[] }> {
  const highest = highestOf(scores);
  let ceiling = highest;
  for (const share of BAND_FLOORS) {
    const heap = new Heap(docsBetween(scores, copies, share * highest, ceiling), scores);
    while (heap.size > 0) {
      const score = scores[heap.top] as number;
      const docs: number[] = [];
      while (heap.size > 0 && scores[heap.top] === score) docs.push(heap.pop());
      yield { score, docs };
    }
    ceiling = share * highest;
  }
}

function highestOf(scores: Float64Array): number {
  let highest = 0;
  for (let doc = 0; doc < scores.length; doc++) if ((scores[doc] as number) > highest) highest = scores[doc] as number;
  return highest;
}

function docsBetween(scores: Float64Array, copies: Uint32Array, floor: number, ceiling: number): Int32Array {
  const docs: number[] = [];
  for (let doc = 0; doc < scores.length; doc++) {
    const score = scores[doc] as number;
    if (score > floor && score <= ceiling && copies[doc] !== 0) docs.push(doc);
  }
  return Int32Array.from(docs);
}
