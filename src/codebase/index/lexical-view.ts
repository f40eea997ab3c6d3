import type { FileChange } from "../../domain/change.js";

export interface IndexedFile {
  readonly path: string;
  /** Git's id of the content. */
  readonly blob: string;
  /** How many terms it holds. Zero for a binary file. */
  readonly length: number;
}

export interface Posting {
  readonly path: string;
  readonly count: number;
}

export interface ScoredPath {
  readonly path: string;
  readonly score: number;
}

export interface RankOptions {
  readonly limit: number;
  /** Asked only of files that would be among the best. */
  accept?(path: string): boolean;
}

/** The files of one commit, by the terms that they hold. Terms are as `termsOf` gives them. */
export interface LexicalView {
  readonly fileCount: number;
  /** In git's order. */
  paths(): Iterable<string>;
  file(path: string): IndexedFile | undefined;
  read(path: string): Promise<Buffer | undefined>;
  /** By path. Terms are hashed, so very rarely a file is named that lacks the term. */
  filesWith(term: string): readonly Posting[];
  /** The length of `filesWith`. */
  frequency(term: string): number;
  /** BM25, best first and then by path. `terms` gives each term's weight. */
  rank(terms: ReadonlyMap<string, number>, options: RankOptions): readonly ScoredPath[];
  /** These files with a run's edits on top, held in memory. */
  withChanges(changes: readonly FileChange[]): LexicalView;
}
