// A term is stored as a 48-bit hash of its UTF-8, made of two independent lanes of 32 bits.
export const HIGH_SEED = 0x811c9dc5 | 0;
export const LOW_SEED = 0x2545f491;
export const HASH_BITS = 48;
export const LOW_VALUES = 2 ** 16;

export const stepHigh = (high: number, byte: number): number => Math.imul(high ^ byte, 0x01000193);
export const stepLow = (low: number, byte: number): number => Math.imul((low ^ (low >>> 15)) + byte, 0x5bd1e995);

/** The hash's top 32 bits, signed. */
export function finishHigh(high: number, low: number): number {
  const mixed = Math.imul(high ^ (high >>> 16) ^ (low << 16), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
}

export const finishLow = (low: number): number => low >>> 16;

export const joinHash = (high: number, low: number): number => (high >>> 0) * LOW_VALUES + low;

export function hashOf(term: string): number {
  let [high, low] = [HIGH_SEED, LOW_SEED];
  for (const byte of Buffer.from(term)) {
    high = stepHigh(high, byte);
    low = stepLow(low, byte);
  }
  return joinHash(finishHigh(high, low), finishLow(low));
}
