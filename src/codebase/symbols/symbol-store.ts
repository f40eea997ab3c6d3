import { Turns } from "../../domain/turns.js";
import type { LexicalView } from "../index/lexical-view.js";
import {
  type BulkOptions,
  factKeyOf,
  type Origin,
  parseOnThreads,
  pathsToCheck,
  type UnparsedFile,
  unparsedFiles,
} from "./bulk-parse.js";
import { FactCache, type PackedFacts } from "./fact-cache.js";
import { type Facts, NO_FACTS, packFacts, unpackFacts } from "./facts.js";
import { languageOf } from "./languages/languages.js";
import type { FactSource } from "./parsed-tree.js";
import { Parsers } from "./parsers.js";
import { type TreeSymbols, treeSymbols } from "./tree-symbols.js";

/** Fewer files are parsed sooner than a thread starts. */
const WORTH_A_THREAD = 200;
const REMEMBERED_FILES = 4000;
const WRITTEN_TOGETHER = 100;
const WRITE_DELAY_MS = 500;

/** One repository's parsed files, by content. It opens nothing until it is asked. */
export class SymbolStore implements FactSource {
  readonly #cache: FactCache;
  /** The least recently used comes first. */
  readonly #remembered = new Map<string, Facts>();
  readonly #unwritten: PackedFacts[] = [];
  readonly #builds = new Turns();
  readonly #closing = new AbortController();
  #timer: NodeJS.Timeout | undefined;

  /** A process's stores should share `parsers`, whose memory is never given back. */
  constructor(
    folder: string,
    readonly parsers = new Parsers(),
  ) {
    this.#cache = new FactCache(folder);
  }

  symbolsOf(files: LexicalView): TreeSymbols {
    return treeSymbols(files, this);
  }

  known(files: LexicalView, path: string): Facts | undefined {
    const key = factKeyOf(files, path);
    if (!key) return NO_FACTS;
    const id = key.blob + key.language;
    const packed = this.#remembered.has(id) || this.#closing.signal.aborted ? undefined : this.#cache.get(key);
    const facts = packed ? unpackFacts(packed) : this.#remembered.get(id);
    return facts && this.#remember(id, facts);
  }

  async parse(files: LexicalView, path: string): Promise<Facts> {
    const [key, language] = [factKeyOf(files, path), languageOf(path)];
    const content = key && (await files.read(path));
    if (!key || !language || !content) return NO_FACTS;
    const id = key.blob + key.language;
    const facts = this.#remembered.get(id) ?? (await this.parsers.facts(language, content));
    if (this.#unwritten.push({ ...key, packed: packFacts(facts) }) >= WRITTEN_TOGETHER) this.#write();
    else this.#timer ??= setTimeout(() => this.#write(), WRITE_DELAY_MS).unref();
    return this.#remember(id, facts);
  }

  /** Parses whatever has not been. It rejects once `signal` aborts or the store is closed. */
  parseAll(files: LexicalView, origin: Origin, { signal: given, onProgress }: BulkOptions = {}): Promise<void> {
    const signal = AbortSignal.any([this.#closing.signal, ...(given ? [given] : [])]);
    return this.#builds.take(async () => {
      signal.throwIfAborted();
      this.#write();
      const complete = this.#cache.completeCommit();
      const missing = await unparsedFiles(files, await pathsToCheck(files, origin, complete), this.#cache, signal);
      if (missing.length >= WORTH_A_THREAD) await parseOnThreads(missing, files, this.#cache, { signal, onProgress });
      else await this.#parseHere(missing, files, { signal, onProgress });
      if (complete !== origin.commit) this.#cache.markComplete(origin.commit);
    });
  }

  async #parseHere(missing: readonly UnparsedFile[], files: LexicalView, { signal, onProgress }: BulkOptions) {
    for (const [index, { path }] of missing.entries()) {
      signal?.throwIfAborted();
      await this.parse(files, path);
      onProgress?.(index + 1, missing.length);
    }
    this.#write();
  }

  async retain(isNeeded: (blob: string) => boolean): Promise<void> {
    this.#write();
    this.#cache.retain(isNeeded);
  }

  /** Gives back its memory and its database. A run that still asks has them opened again. */
  rest(): void {
    this.#write();
    this.#remembered.clear();
    this.#cache.close();
  }

  async close(): Promise<void> {
    this.#write();
    this.#closing.abort();
    await this.#builds.take(() => this.#cache.close());
  }

  #remember(id: string, facts: Facts): Facts {
    this.#remembered.delete(id);
    this.#remembered.set(id, facts);
    if (this.#remembered.size > REMEMBERED_FILES) this.#remembered.delete(this.#remembered.keys().next().value ?? "");
    return facts;
  }

  #write(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const rows = this.#unwritten.splice(0);
    if (rows.length > 0 && !this.#closing.signal.aborted) this.#cache.put(rows);
  }
}
