import { pathToBytes } from "../domain/git-path.js";

/** Below these characters, the order of texts is that of their bytes. */
const ORDERED_OTHERWISE = /[\ud800-\uffff]/;

/** Negative if `first` comes first. */
export function inGitOrder(first: string, second: string): number {
  if (ORDERED_OTHERWISE.test(first + second)) return Buffer.compare(pathToBytes(first), pathToBytes(second));
  return first < second ? -1 : Number(first > second);
}

/** The place of the first of the `sorted` paths that is not before `path`. */
export function placeAmong(sorted: readonly string[], path: string): number {
  const isAscii = /^[ -~]*$/.test(path);
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const other = sorted[middle] as string;
    if (isAscii ? other < path : inGitOrder(other, path) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
