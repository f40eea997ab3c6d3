/** Seven bits a byte, the lowest first. Gives where the number ends. */
export function putVarint(bytes: Uint8Array, start: number, value: number): number {
  let at = start;
  let rest = value;
  for (; rest > 0x7f; rest >>>= 7) bytes[at++] = rest | 0x80;
  bytes[at] = rest;
  return at + 1;
}

export class Varints {
  /** Where the last number read ends. */
  protected at = 0;

  constructor(protected readonly bytes: Uint8Array) {}

  protected varintAt(start: number): number {
    this.at = start;
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++] as number;
      value |= (byte & 0x7f) << shift;
      if (!(byte & 0x80)) return value;
    }
  }
}
