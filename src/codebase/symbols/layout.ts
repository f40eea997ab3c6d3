import { looksCopiedOrBuilt } from "../file-origin.js";
import type { LexicalView } from "../index/lexical-view.js";

type Grouping = (path: string) => string;

/** `.` for the root. */
export const folderOf: Grouping = (path) => (path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : ".");
export const nameOf: Grouping = (path) => path.slice(path.lastIndexOf("/") + 1);

const SECONDARY =
  /(?:^|\/)(?:(?:tests?|__tests__|spec|examples?|docs?)\/|test_)|[._](?:test|spec)\.|\.(?:d\.[cm]?ts|pyi)$/;

/** Tests, examples, declarations, copies and bundles. They come last, or a list that is cut would hold nothing else. */
export const isSecondary = (path: string): boolean => SECONDARY.test(path) || looksCopiedOrBuilt(path);

/** The lowest tier first, and within one in the order given. */
export function byTier(paths: readonly string[], tierOf: (path: string) => number): string[] {
  return paths
    .map((path) => ({ path, tier: tierOf(path) }))
    .sort((a, b) => a.tier - b.tier)
    .map(({ path }) => path);
}

/** A tree's paths by folder and by name. A changed tree reuses its base's lists. */
export class Layout {
  readonly #groups = new Map<Grouping, Map<string, string[]>>();

  constructor(
    private readonly files: LexicalView,
    private readonly origin?: { readonly base: Layout; readonly changed: readonly string[] },
  ) {}

  inFolder(folder: string): readonly string[] {
    return this.#group(folderOf, folder);
  }

  named(name: string): readonly string[] {
    return this.#group(nameOf, name);
  }

  /** The files whose path ends with the whole names of `ending`, nearest to `importer` first. */
  endingWith(ending: string, importer: string): string[] {
    return nearestFirst(
      this.named(nameOf(ending)).filter((path) => path === ending || path.endsWith(`/${ending}`)),
      importer,
    );
  }

  #group(keyOf: Grouping, key: string): readonly string[] {
    if (this.origin) {
      const { base, changed } = this.origin;
      const edited = new Set(changed.filter((path) => keyOf(path) === key));
      const untouched = base.#group(keyOf, key).filter((path) => !edited.has(path));
      return [...untouched, ...[...edited].filter((path) => this.files.file(path))].sort();
    }
    let groups = this.#groups.get(keyOf);
    if (!groups) {
      groups = new Map();
      for (const path of this.files.paths()) {
        const name = keyOf(path);
        if (!groups.get(name)?.push(path)) groups.set(name, [path]);
      }
      this.#groups.set(keyOf, groups);
    }
    return groups.get(key) ?? [];
  }
}

/** By the folders that they share with `path`, then the shallowest; otherwise in the order given. */
export function nearestFirst(paths: readonly string[], path: string): string[] {
  const own = path.split("/");
  return paths
    .map((other) => {
      const parts = other.split("/");
      const shared = parts.findIndex((part, index) => part !== own[index]);
      return { other, shared: shared < 0 ? parts.length : shared, depth: parts.length };
    })
    .sort((a, b) => b.shared - a.shared || a.depth - b.depth)
    .map(({ other }) => other);
}
