import { pathToBytes } from "../domain/git-path.js";

export const inGitOrder = (first: string, second: string): number =>
  Buffer.compare(pathToBytes(first), pathToBytes(second));

/** The place of the first of the `sorted` paths that is not before `path`. */
export function placeAmong(sorted: readonly string[], path: string): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (inGitOrder(sorted[middle] ?? "", path) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** In git's order, `0` follows `/`. */
export const pathsBelow = (sorted: readonly string[], folder: string): readonly string[] =>
  sorted.slice(placeAmong(sorted, `${folder}/`), placeAmong(sorted, `${folder}0`));
