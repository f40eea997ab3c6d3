// A term is stored as a 48-bit hash of its UTF-8, mixed from two polynomials of 32 bits. A word's polynomials follow
// from those of its parts, so each byte is read only once.
export const HIGH_BASE = 0x2c1b3c6d;
export const LOW_BASE = 0x297a2d3b;
export const LOW_VALUES = 2 ** 16;
export const HASH_VALUES = 2 ** 48;

/** The hash's top 32 bits, signed. */
export function finishHigh(high: number, low: number): number {
  const mixed = Math.imul(high ^ (high >>> 16) ^ (low << 16), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
}

export const finishLow = (low: number): number => Math.imul(low, 0x5bd1e995) >>> 16;

export const joinHash = (high: number, low: number): number => (high >>> 0) * LOW_VALUES + low;

export function hashOf(term: string): number {
  let [high, low] = [0, 0];
  for (const byte of Buffer.from(term)) {
    high = (Math.imul(high, HIGH_BASE) + byte) | 0;
    low = (Math.imul(low, LOW_BASE) + byte) | 0;
  }
  return joinHash(finishHigh(high, low), finishLow(low));
}
