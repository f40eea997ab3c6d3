import { keyOf } from "../../domain/digest.js";

/** A number from 0 up to 1 that looks random, and is the same for the same `parts` on every machine. */
export const lotOf = (...parts: readonly unknown[]): number =>
  Number.parseInt(keyOf(...parts).slice(0, 12), 16) / 2 ** 48;
