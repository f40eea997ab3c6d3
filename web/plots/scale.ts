/** Round values from 0 that reach `most`, in about `wanted` steps. */
export function ticksUpTo(most: number, wanted: number, { whole = false } = {}): number[] {
  const top = most > 0 ? most : 1;
  const rough = Math.max(top / wanted, whole ? 1 : 0);
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const factors = whole && magnitude === 1 ? [1, 2, 5, 10] : [1, 2, 2.5, 5, 10];
  const step = magnitude * (factors.find((factor) => factor * magnitude >= rough) ?? 10);
  return Array.from({ length: Math.ceil(top / step - 1e-9) + 1 }, (_, index) => Number((index * step).toPrecision(12)));
}

/** At most `room` evenly spaced positions among `length`, the last one included. */
export function labelled(length: number, room: number): number[] {
  const step = Math.max(1, Math.floor((length - 1) / Math.max(1, room - 1)), Math.ceil(length / (room + 1)));
  return Array.from({ length: Math.ceil(length / step) }, (_, index) => length - 1 - index * step);
}
