import { parentOf } from "../domain/git-path.js";
import type { TreeEntry } from "../ports/git.js";
import { inGitOrder, pathsBelow, placeAmong } from "./path-order.js";

export interface Listing {
  readonly entries: ReadonlyMap<string, TreeEntry>;
  /** In git's order. */
  readonly paths: readonly string[];
}

/** `whole` with a few changes, in which a deleted path is undefined. Undefined if a path ends up as file and folder. */
export function patched(whole: Listing, changed: ReadonlyMap<string, TreeEntry | undefined>): Listing | undefined {
  const paths: string[] = [];
  let next = 0;
  const takeUpTo = (end: number) => {
    while (next < end) paths.push(whole.paths[next++] as string);
  };
  for (const path of [...changed.keys()].sort(inGitOrder)) {
    takeUpTo(placeAmong(whole.paths, path));
    if (whole.entries.has(path)) next++;
    if (changed.get(path)) paths.push(path);
  }
  takeUpTo(whole.paths.length);

  const entries = new View(paths, (path) => (changed.has(path) ? changed : whole.entries).get(path));
  const liesInFile = (path: string): boolean =>
    path !== "" && (entries.has(parentOf(path)) || liesInFile(parentOf(path)));
  const clashes = (path: string) => entries.has(path) && (liesInFile(path) || pathsBelow(paths, path).length > 0);
  return [...changed.keys()].some(clashes) ? undefined : { entries, paths };
}

/** A map that holds no entry of its own. */
class View implements ReadonlyMap<string, TreeEntry> {
  readonly size: number;

  constructor(
    private readonly paths: readonly string[],
    readonly get: (path: string) => TreeEntry | undefined,
  ) {
    this.size = paths.length;
  }

  has(path: string): boolean {
    return this.get(path) !== undefined;
  }

  keys(): MapIterator<string> {
    return this.paths.values();
  }

  *values(): MapIterator<TreeEntry> {
    for (const path of this.paths) yield this.get(path) as TreeEntry;
  }

  *entries(): MapIterator<[string, TreeEntry]> {
    for (const entry of this.values()) yield [entry.path, entry];
  }

  [Symbol.iterator](): MapIterator<[string, TreeEntry]> {
    return this.entries();
  }

  forEach(visit: (entry: TreeEntry, path: string, map: this) => void): void {
    for (const entry of this.values()) visit(entry, entry.path, this);
  }
}
