import type { Statistics } from "./file-set.js";
import type { PostingList } from "./posting-list.js";

const K1 = 1.2;
const B = 0.75;
/** Few terms are in this share of the files, but most tickets have them, and they are most of the work. */
const COMMON_SHARE = 0.05;
/** From this share on, a number for every document is quicker to add up than the term's postings. */
const DENSE_SHARE = 1 / 3;
const MOST_DENSE_BYTES = 24 * 2 ** 20;
const COLUMNS_AT_ONCE = 4;

interface Column {
  readonly gain: number;
  readonly shares: Float32Array;
}

/** What scoring has learnt about one tree, kept for the next ticket. */
export class ScoringMemo {
  readonly commonCounts = new Map<string, number>();
  readonly denseShares = new Map<string, Float32Array>();
  halves: Float32Array | undefined;
}

/** Scores one tree. Every figure comes from its live files alone, so it does not matter how the index came to hold them. */
export class Bm25 {
  constructor(
    private readonly statistics: Statistics,
    /** The lists are good until the next call. */
    private readonly postingsOf: (term: string) => readonly PostingList[],
    private readonly memo: ScoringMemo,
  ) {}

  /** How many files have the term. */
  frequency(term: string): number {
    return this.memo.commonCounts.get(term) ?? this.count(term, this.postingsOf(term));
  }

  /** By document. */
  scores(terms: ReadonlyMap<string, number>): Float64Array {
    const { copies, withTerms } = this.statistics;
    const scores = new Float64Array(copies.length);
    const columns: Column[] = [];
    for (const [term, weight] of terms) {
      if (!weight) continue;
      const postings = this.memo.denseShares.has(term) ? [] : this.postingsOf(term);
      const holders = this.memo.commonCounts.get(term) ?? this.count(term, postings);
      const gain = weight * (K1 + 1) * Math.log(1 + (withTerms - holders + 0.5) / (holders + 0.5));
      if (holders > DENSE_SHARE * withTerms) columns.push({ gain, shares: this.sharesOf(term, postings) });
      else this.add(scores, gain, postings);
      if (columns.length === COLUMNS_AT_ONCE) addColumns(scores, columns.splice(0));
    }
    addColumns(scores, columns);
    return scores;
  }

  private count(term: string, postings: readonly PostingList[]): number {
    const { copies, withTerms } = this.statistics;
    const count = postings.reduce((files, list) => files + list.sumOf(copies), 0);
    if (count > COMMON_SHARE * withTerms) this.memo.commonCounts.set(term, count);
    return count;
  }

  /** By document: the share of the term's gain that it earns. */
  private sharesOf(term: string, postings: readonly PostingList[]): Float32Array {
    const { denseShares } = this.memo;
    const known = denseShares.get(term);
    if (known) return known;
    const shares = new Float32Array(this.add(new Float64Array(this.statistics.copies.length), 1, postings));
    if (shares.byteLength * (denseShares.size + 1) <= MOST_DENSE_BYTES) denseShares.set(term, shares);
    return shares;
  }

  private add(scores: Float64Array, gain: number, postings: readonly PostingList[]): Float64Array {
    this.memo.halves ??= halfCountsOf(this.statistics);
    for (const list of postings) list.addScores(scores, gain, this.memo.halves);
    return scores;
  }
}

/** One pass for four columns takes half as long as four passes. */
function addColumns(scores: Float64Array, [first, ...others]: readonly Column[]): void {
  if (!first) return;
  const none = { gain: 0, shares: first.shares };
  const [second = none, third = none, fourth = none] = others;
  const [a, b, c, d] = [first.shares, second.shares, third.shares, fourth.shares];
  const [gainA, gainB, gainC, gainD] = [first.gain, second.gain, third.gain, fourth.gain];
  for (let doc = 0; doc < scores.length; doc++) {
    (scores[doc] as number) +=
      gainA * (a[doc] as number) + gainB * (b[doc] as number) + gainC * (c[doc] as number) + gainD * (d[doc] as number);
  }
}

/** By document: the count at which a term earns half of its gain. */
function halfCountsOf({ lengths, withTerms, terms }: Statistics): Float32Array {
  const perTerm = (K1 * B * withTerms) / terms;
  const halves = new Float32Array(lengths.length);
  for (let doc = 0; doc < lengths.length; doc++) halves[doc] = K1 * (1 - B) + perTerm * (lengths[doc] as number);
  return halves;
}
