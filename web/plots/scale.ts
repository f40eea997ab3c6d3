/** Round values from 0 that reach `most`, in about `wanted` steps. */
export function ticksUpTo(most: number, wanted: number, { whole = false } = {}): number[] {
  const top = most > 0 ? most : 1;
  const rough = Math.max(top / wanted, whole ? 1 : 0);
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const factors = whole && magnitude === 1 ? [1, 2, 5, 10] : [1, 2, 2.5, 5, 10];
  const step = magnitude * (factors.find((factor) => factor * magnitude >= rough) ?? 10);
  return Array.from({ length: Math.ceil(top / step - 1e-9) + 1 }, (_, index) => Number((index * step).toPrecision(12)));
}

/** About `room` evenly spaced positions among `length`: the last and those before it, or else round numbers. */
export function labelled(length: number, room: number, { round = false } = {}): number[] {
  const [, step = 1] = round
    ? ticksUpTo(length, Math.max(1, room), { whole: true })
    : [0, Math.ceil(length / Math.max(1, room))];
  const first = round ? step - 1 : (length - 1) % step;
  return Array.from({ length: Math.ceil((length - first) / step) }, (_, index) => first + index * step);
}
