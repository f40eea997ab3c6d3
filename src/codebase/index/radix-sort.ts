const WIDTH = 4;
const DIGIT_BITS = 11;
/** Which number each digit is in, and where, from the least significant on. */
const DIGITS = [
  [1, 0],
  [1, DIGIT_BITS],
  [0, 0],
  [0, DIGIT_BITS],
  [0, 2 * DIGIT_BITS],
] as const;

/** Sorts records of four numbers, of which the first two are the halves of a hash. Equal ones stay in order. */
export function sortedByHash(records: Int32Array): Int32Array {
  let [from, to]: [Int32Array, Int32Array] = [records, new Int32Array(records.length)];
  for (const [field, shift] of DIGITS) {
    scatter(from, to, field, shift, startsOf(from, field, shift));
    [from, to] = [to, from];
  }
  return from;
}

function startsOf(records: Int32Array, field: number, shift: number): Int32Array {
  const starts = new Int32Array((1 << DIGIT_BITS) + 1);
  countDigits(records, field, shift, starts.subarray(1));
  for (let digit = 1; digit < starts.length; digit++) (starts[digit] as number) += starts[digit - 1] as number;
  return starts;
}

function countDigits(records: Int32Array, field: number, shift: number, sizes: Int32Array): void {
  for (let at = field; at < records.length; at += WIDTH) {
    (sizes[((records[at] as number) >>> shift) & ((1 << DIGIT_BITS) - 1)] as number) += WIDTH;
  }
}

function scatter(from: Int32Array, to: Int32Array, field: number, shift: number, starts: Int32Array): void {
  for (let at = 0; at < from.length; at += WIDTH) {
    const digit = ((from[at + field] as number) >>> shift) & ((1 << DIGIT_BITS) - 1);
    const place = starts[digit] as number;
    starts[digit] = place + WIDTH;
    to[place] = from[at] as number;
    to[place + 1] = from[at + 1] as number;
    to[place + 2] = from[at + 2] as number;
    to[place + 3] = from[at + 3] as number;
  }
}
