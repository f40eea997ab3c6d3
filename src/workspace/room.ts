import { statfsSync } from "node:fs";
import { type ErrorKind, PullwrightError } from "../domain/errors.js";
import { MAKE_ROOM } from "../domain/machine-faults.js";

/** Work stops at this, so that the store still has room for what was done. */
export const RESERVE_MB = 16;
const RESERVE_FILES = 100;

/** Infinite where the file system does not count. */
export function freeMb(folder: string): number {
  const { blocks, bavail, bsize, files, ffree } = statfsSync(folder);
  if (files > 0 && ffree < RESERVE_FILES) return 0;
  return blocks > 0 ? Math.floor((bavail * bsize) / 2 ** 20) : Number.POSITIVE_INFINITY;
}

export function requireRoom(folder: string, kind: ErrorKind, leastMb = RESERVE_MB): void {
  const free = freeMb(folder);
  if (free >= leastMb) return;
  const left = free === 0 ? "is full" : `has only ${free} MB left`;
  throw new PullwrightError(kind, `The disk that holds ${folder} ${left}.`, MAKE_ROOM);
}
