import type { Stats } from "node:fs";
import { childOf, parentOf } from "../domain/git-path.js";
import type { CheckoutContents } from "../ports/git.js";
import type { Entry, Layers } from "./layers.js";

interface Parts {
  readonly layers: Layers;
  /** Serves as the files' `.git`. */
  readonly gitFolder: string;
  readonly contents: CheckoutContents;
  /** Lets the checkout be cleaned away. */
  release(): void;
}

/** The shared, unchanging checkout of a base commit. */
export class Base implements Parts {
  readonly layers: Layers;
  readonly gitFolder: string;
  readonly contents: CheckoutContents;
  readonly release: () => void;
  readonly submodules: ReadonlySet<string>;
  private readonly listings = new Map<string, ReadonlySet<string>>();

  constructor({ layers, gitFolder, contents, release }: Parts) {
    this.layers = layers;
    this.gitFolder = gitFolder;
    this.contents = contents;
    this.release = release;
    this.submodules = new Set(contents.submodules);
  }

  /** A checkout that is to be copied has no other layer. */
  get wholeFolder(): string {
    return this.layers.folders[0] as string;
  }

  /** Follows no link on the way. */
  entry(path: string): Entry | undefined {
    if (path === "") return this.layers.entry(path);
    // A look at one file is cheaper than a listing of its folder.
    return this.isFolder(parentOf(path)) ? this.layers.entry(path) : undefined;
  }

  status(path: string): Stats | undefined {
    return this.entry(path)?.status;
  }

  has(path: string): boolean {
    const listed = path === "" ? undefined : this.listings.get(parentOf(path));
    return listed ? listed.has(path.slice(path.lastIndexOf("/") + 1)) : this.entry(path) !== undefined;
  }

  isFolder(path: string): boolean {
    return this.status(path)?.isDirectory() ?? false;
  }

  /** Empty unless `folder` is a folder of the base. */
  names(folder: string): ReadonlySet<string> {
    let names = this.listings.get(folder);
    if (!names) {
      names = new Set(this.isFolder(folder) ? this.layers.names(folder) : []);
      this.listings.set(folder, names);
    }
    return names;
  }

  /** The files, links and submodules at or below `path`. */
  *pathsAt(path: string): Generator<string> {
    const status = this.status(path);
    if (status && (!status.isDirectory() || this.submodules.has(path))) yield path;
    else for (const name of this.names(path)) yield* this.pathsAt(childOf(path, name));
  }
}
