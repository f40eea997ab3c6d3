const WIDTH = 4;
const DIGIT_BITS = 11;
const DIGITS = 1 << DIGIT_BITS;
/** V8 optimises a function that is called often better than one that loops for long. */
const SPAN = 4096 * WIDTH;

/**
 * Sorts records of four numbers, of which the first two are the halves of a hash, with the help of as much spare room.
 * Equal ones stay in order.
 */
export function sortedByHash(records: Int32Array, spare: Int32Array): Int32Array {
  let [from, to] = [records, spare];
  for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
    const starts = startsOf(from, shift);
    for (let at = 0; at < from.length; at += SPAN) scatter(from.subarray(at, at + SPAN), to, shift, starts);
    [from, to] = [to, from];
  }
  for (let at = nextDisorder(from, 0); at < from.length; at = nextDisorder(from, at)) at = sortByLowHalf(from, at);
  return from;
}

function startsOf(records: Int32Array, shift: number): Int32Array {
  const starts = new Int32Array(DIGITS + 1);
  for (let at = 0; at < records.length; at += SPAN)
    countDigits(records.subarray(at, at + SPAN), shift, starts.subarray(1));
  for (let digit = 1; digit < starts.length; digit++) (starts[digit] as number) += starts[digit - 1] as number;
  return starts;
}

function countDigits(records: Int32Array, shift: number, sizes: Int32Array): void {
  for (let at = 0; at < records.length; at += WIDTH) {
    (sizes[((records[at] as number) >>> shift) & (DIGITS - 1)] as number) += WIDTH;
  }
}

function scatter(from: Int32Array, to: Int32Array, shift: number, starts: Int32Array): void {
  for (let at = 0; at < from.length; at += WIDTH) {
    const digit = ((from[at] as number) >>> shift) & (DIGITS - 1);
    const place = starts[digit] as number;
    starts[digit] = place + WIDTH;
    to[place] = from[at] as number;
    to[place + 1] = from[at + 1] as number;
    to[place + 2] = from[at + 2] as number;
    to[place + 3] = from[at + 3] as number;
  }
}

function nextDisorder(records: Int32Array, after: number): number {
  let at = after + WIDTH;
  for (; at < records.length; at += WIDTH) {
    const before = at - WIDTH;
    if ((records[at + 1] as number) < (records[before + 1] as number) && records[at] === records[before]) break;
  }
  return at;
}

/** Orders the records that share a high half with the one at `at`, which is rare. Gives where they end. */
function sortByLowHalf(records: Int32Array, at: number): number {
  let start = at;
  while (records[start - WIDTH] === records[at]) start -= WIDTH;
  const group: Int32Array[] = [];
  let end = start;
  for (; records[end] === records[at]; end += WIDTH) group.push(records.slice(end, end + WIDTH));
  group.sort((first, second) => (first[1] as number) - (second[1] as number));
  for (const [place, record] of group.entries()) records.set(record, start + place * WIDTH);
  return end;
}
