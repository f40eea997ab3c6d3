import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Codebase, Codebases } from "./codebase.js";
import { Histories } from "./history/histories.js";
import type { History } from "./history/history.js";
import { LexicalIndex } from "./index/lexical-index.js";
import type { LexicalView } from "./index/lexical-view.js";
import { Parsers } from "./symbols/parsers.js";
import { SymbolStore } from "./symbols/symbol-store.js";
import type { TreeSymbols } from "./symbols/tree-symbols.js";

/** Each holds a database open, and a service meets thousands of repositories. */
const OPEN_SYMBOL_STORES = 32;

/** `folder` is the state folder. */
export function createCodebases({ folder }: { readonly folder: string }): Codebases {
  const words = new LexicalIndex(join(folder, "index"), (id, isNeeded) => symbolStoreOf(id).retain(isNeeded));
  const histories = new Histories(join(folder, "history"));
  const parsers = new Parsers();
  const stores = new Map<string, SymbolStore>();

  function symbolStoreOf(repositoryId: string): SymbolStore {
    const store = stores.get(repositoryId) ?? new SymbolStore(join(folder, "index", repositoryId), parsers);
    // A map keeps the order of insertion, so its first key is the least recently used.
    stores.delete(repositoryId);
    stores.set(repositoryId, store);
    if (stores.size > OPEN_SYMBOL_STORES) letGo(stores.keys().next().value ?? "");
    return store;
  }

  function letGo(repositoryId: string): void {
    stores.get(repositoryId)?.rest();
    stores.delete(repositoryId);
  }

  const foldersOf = (repositoryId: string) => ["index", "history"].map((part) => join(folder, part, repositoryId));

  return {
    async open(spec) {
      const { repository, commit, signal, onProgress } = spec;
      const files = await words.open(spec);
      const store = symbolStoreOf(repository.id);
      if (spec.symbols === "now") {
        const report = (done: number, total: number) => onProgress?.({ phase: "symbols", done, total });
        await store.parseAll(files, spec, { signal, onProgress: report });
      }
      // Whatever it leaves undone is parsed when asked about.
      if (spec.symbols === "background") store.parseAll(files, spec, { signal }).catch(() => {});
      return codebaseOf(files, store.symbolsOf(files), histories.of(repository, commit));
    },
    async clean(unusedForMs) {
      const commits = await words.clean(unusedForMs);
      return { removed: commits + (await histories.clean(unusedForMs)) };
    },
    foldersOf,
    async forget(repositoryId) {
      letGo(repositoryId);
      // In one go, so that a run which starts meanwhile never builds into a folder that is half gone.
      for (const each of foldersOf(repositoryId)) rmSync(each, { recursive: true, force: true });
    },
    async close() {
      await Promise.all(Array.from(stores.values(), (store) => store.close()));
      await words.close();
    },
  };
}

function codebaseOf(files: LexicalView, symbols: TreeSymbols, history: History): Codebase {
  return {
    files,
    symbols,
    history,
    withChanges(changes) {
      const changed = files.withChanges(changes);
      return codebaseOf(changed, symbols.withChanges(changed, changes), history);
    },
  };
}
