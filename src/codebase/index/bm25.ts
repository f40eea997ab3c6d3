import type { FileSet, Statistics } from "./file-set.js";
import { Heap } from "./heap.js";
import type { RankOptions, ScoredPath } from "./lexical-view.js";
import type { PostingList } from "./posting-list.js";

const K1 = 1.2;
const B = 0.75;
/** Few terms are in this share of the files, but most tickets have them, and they are most of the work. */
const COMMON_SHARE = 0.05;

/** How many files have the term, given its postings. */
export function fileCountOf(term: string, postings: readonly PostingList[], statistics: Statistics): number {
  const { copies, common, withTerms } = statistics;
  const count = common.get(term) ?? postings.reduce((files, list) => files + list.sumOf(copies), 0);
  if (count > COMMON_SHARE * withTerms) common.set(term, count);
  return count;
}

/** Every figure comes from the live files alone, so it does not matter how the index came to hold them. */
export function rank(
  files: FileSet,
  postingsOf: (term: string) => readonly PostingList[],
  terms: ReadonlyMap<string, number>,
  { limit, accept }: RankOptions,
): ScoredPath[] {
  const statistics = files.statistics();
  const { copies } = statistics;
  const halves = halfCountsOf(statistics);
  const scores = new Float64Array(copies.length);
  for (const [term, weight] of terms) {
    if (!weight) continue;
    const postings = postingsOf(term);
    const gain = gainOf(fileCountOf(term, postings, statistics), weight, statistics);
    for (const list of postings) list.addScores(scores, gain, halves);
  }

  const heap = new Heap(scoredDocs(scores, copies), scores);
  const best: ScoredPath[] = [];
  while (heap.size > 0 && best.length < limit) {
    const score = scores[heap.top] as number;
    const tied: number[] = [];
    while (heap.size > 0 && scores[heap.top] === score) tied.push(heap.pop());
    for (const { path } of files.located(tied)) {
      if ((accept?.(path) ?? true) && best.push({ path, score }) >= limit) break;
    }
  }
  return best;
}

function gainOf(holders: number, weight: number, statistics: Statistics): number {
  return weight * (K1 + 1) * Math.log(1 + (statistics.withTerms - holders + 0.5) / (holders + 0.5));
}

/** By document: the count at which a term earns half of its gain. */
function halfCountsOf({ lengths, withTerms, terms }: Statistics): Float32Array {
  const perTerm = (K1 * B * withTerms) / terms;
  const halves = new Float32Array(lengths.length);
  for (let doc = 0; doc < lengths.length; doc++) halves[doc] = K1 * (1 - B) + perTerm * (lengths[doc] as number);
  return halves;
}

function scoredDocs(scores: Float64Array, copies: Uint32Array): Int32Array {
  const docs = new Int32Array(scores.length);
  let size = 0;
  for (let doc = 0; doc < scores.length; doc++)
    if ((scores[doc] as number) > 0 && copies[doc] !== 0) docs[size++] = doc;
  return docs.subarray(0, size);
}
