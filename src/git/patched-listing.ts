import { parentOf, pathToBytes } from "../domain/git-path.js";
import type { TreeEntry } from "../ports/git.js";

const inGitOrder = (first: string, second: string): number => Buffer.compare(pathToBytes(first), pathToBytes(second));

/** One listing seen through a few changes, in git's order, without a copy of it. */
export class PatchedListing implements ReadonlyMap<string, TreeEntry> {
  readonly size: number;
  /** Each change with the place in `inOrder` of the first entry that is not before it. */
  private readonly edits: readonly { readonly at: number; readonly path: string }[];

  /** In `changed`, a deleted path is undefined. */
  constructor(
    private readonly whole: ReadonlyMap<string, TreeEntry>,
    private readonly inOrder: readonly TreeEntry[],
    private readonly changed: ReadonlyMap<string, TreeEntry | undefined>,
  ) {
    this.edits = [...changed.keys()].sort(inGitOrder).map((path) => ({ path, at: this.placeOf(path) }));
    this.size = this.edits.reduce(
      (sum, { path }) => sum + Number(this.has(path)) - Number(whole.has(path)),
      whole.size,
    );
  }

  get(path: string): TreeEntry | undefined {
    return this.changed.has(path) ? this.changed.get(path) : this.whole.get(path);
  }

  has(path: string): boolean {
    return this.get(path) !== undefined;
  }

  /** Whether a changed path is both a file and a folder. */
  hasClash(): boolean {
    return this.edits.some(({ path }) => this.has(path) && (this.liesInFile(path) || this.holdsFiles(path)));
  }

  values(): MapIterator<TreeEntry> {
    return this.merged().values();
  }

  keys(): MapIterator<string> {
    return this.merged()
      .map(({ path }) => path)
      .values();
  }

  entries(): MapIterator<[string, TreeEntry]> {
    return this.merged()
      .map((entry): [string, TreeEntry] => [entry.path, entry])
      .values();
  }

  [Symbol.iterator](): MapIterator<[string, TreeEntry]> {
    return this.entries();
  }

  forEach(visit: (entry: TreeEntry, path: string, listing: this) => void): void {
    for (const entry of this.merged()) visit(entry, entry.path, this);
  }

  /** A passing array is several times quicker than a generator. */
  private merged(): TreeEntry[] {
    const entries: TreeEntry[] = [];
    let next = 0;
    const takeUpTo = (end: number) => {
      while (next < end) entries.push(this.inOrder[next++] as TreeEntry);
    };
    for (const { at, path } of this.edits) {
      takeUpTo(at);
      if (this.whole.has(path)) next++;
      const entry = this.changed.get(path);
      if (entry) entries.push(entry);
    }
    takeUpTo(this.inOrder.length);
    return entries;
  }

  private liesInFile(path: string): boolean {
    const folder = parentOf(path);
    return folder !== "" && (this.has(folder) || this.liesInFile(folder));
  }

  private holdsFiles(folder: string): boolean {
    for (let at = this.placeOf(`${folder}/`); ; at++) {
      const path = this.inOrder[at]?.path;
      if (!path?.startsWith(`${folder}/`)) return false;
      if (this.has(path)) return true;
    }
  }

  private placeOf(path: string): number {
    let [low, high] = [0, this.inOrder.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (inGitOrder(this.inOrder[middle]?.path ?? "", path) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
