import type { ParsedTree } from "../parsed-tree.js";

/** For a language whose imports name one file each. */
export interface Resolver {
  /** Undefined for what is not the tree's own. */
  resolve(tree: ParsedTree, importer: string, source: string): Promise<string | undefined>;
  /** The file that `name` is, if it is a module inside `module`. */
  submodule?(tree: ParsedTree, module: string, name: string): string | undefined;
  /** Whether names imported from this file may be defined elsewhere. */
  mayReexport?(path: string): boolean;
}
