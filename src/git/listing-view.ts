import type { TreeEntry } from "../ports/git.js";
import { inGitOrder, placeAmong } from "./path-order.js";

/** A tree's files as a map. Entries are made when asked for, since most users want only the paths. */
export class Listing implements ReadonlyMap<string, TreeEntry> {
  readonly size: number;
  private joined: string | undefined;

  /** `paths` are in git's order. */
  constructor(
    readonly paths: readonly string[],
    private readonly entryAt: (place: number) => TreeEntry,
  ) {
    this.size = paths.length;
  }

  get(path: string): TreeEntry | undefined {
    const place = placeAmong(this.paths, path);
    return this.paths[place] === path ? this.entryAt(place) : undefined;
  }

  has(path: string): boolean {
    return this.paths[placeAmong(this.paths, path)] === path;
  }

  below(folder: string): readonly string[] {
    // In git's order, `0` follows `/`.
    return this.paths.slice(placeAmong(this.paths, `${folder}/`), placeAmong(this.paths, `${folder}0`));
  }

  /** One search of one text is many times quicker than a look at each path. */
  named(name: string): string[] {
    this.joined ??= `\0${this.paths.join("\0")}\0`;
    const [text, ending, found] = [this.joined, `${name}\0`, [] as string[]];
    for (let at = text.indexOf(ending); at >= 0; at = text.indexOf(ending, at + 1)) {
      if (text[at - 1] !== "/" && text[at - 1] !== "\0") continue;
      found.push(text.slice(text.lastIndexOf("\0", at) + 1, at + name.length));
    }
    return found;
  }

  /** In `changed`, a deleted path is undefined. The result copies no entry of this listing. */
  patched(changed: ReadonlyMap<string, TreeEntry | undefined>): Listing {
    const paths: string[] = [];
    let next = 0;
    const takeUpTo = (end: number) => {
      while (next < end) paths.push(this.paths[next++] as string);
    };
    for (const path of [...changed.keys()].sort(inGitOrder)) {
      takeUpTo(placeAmong(this.paths, path));
      if (this.paths[next] === path) next++;
      if (changed.get(path)) paths.push(path);
    }
    takeUpTo(this.size);
    return new Listing(paths, (place) => {
      const path = paths[place] as string;
      return changed.get(path) ?? (this.get(path) as TreeEntry);
    });
  }

  keys(): MapIterator<string> {
    return this.paths.values();
  }

  *values(): MapIterator<TreeEntry> {
    for (let place = 0; place < this.size; place++) yield this.entryAt(place);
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
