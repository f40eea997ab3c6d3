import type { FileChange } from "../../domain/change.js";
import type { LexicalView } from "../index/lexical-view.js";
import { calleesOf, callersOf } from "./calls.js";
import { definitionsOf } from "./definitions.js";
import { dependantsOf } from "./dependants.js";
import { importsOf } from "./imports/imports.js";
import { Layout } from "./layout.js";
import { type FactSource, ParsedTree } from "./parsed-tree.js";
import { referencesTo } from "./references.js";
import type { Symbols } from "./symbols.js";

export interface TreeSymbols extends Symbols {
  /** `files` is this tree's view with `changes` made. */
  withChanges(files: LexicalView, changes: readonly FileChange[]): TreeSymbols;
}

export function treeSymbols(files: LexicalView, source: FactSource, layout = new Layout(files)): TreeSymbols {
  const tree = new ParsedTree(files, source, layout);
  return {
    outline: async (path) => (await tree.facts(path)).definitions,
    definitionsOf: (name, limit) => definitionsOf(tree, name, limit),
    referencesTo: (name, limit) => referencesTo(tree, name, limit),
    callersOf: (definition, limit) => callersOf(tree, definition, limit),
    calleesOf: (definition, limit) => calleesOf(tree, definition, limit),
    importsOf: (path) => importsOf(tree, path),
    dependantsOf: (path, limit) => dependantsOf(tree, path, limit),
    withChanges: (changed, changes) =>
      treeSymbols(changed, source, new Layout(changed, { base: layout, changed: changes.map(({ path }) => path) })),
  };
}
