import type { FileChange } from "../domain/change.js";
import type { Repository } from "../ports/git.js";
import type { History } from "./history/history.js";
import type { LexicalView } from "./index/lexical-view.js";
import type { Symbols } from "./symbols/symbols.js";

/** What is known of one commit. */
export interface Codebase {
  readonly files: LexicalView;
  readonly symbols: Symbols;
  readonly history: History;
  /** The same commit with a run's edits. */
  withChanges(changes: readonly FileChange[]): Codebase;
}

export interface IndexProgress {
  readonly phase: "words" | "symbols";
  readonly done: number;
  readonly total: number;
}

export interface CodebaseSpec {
  readonly repository: Repository;
  readonly commit: string;
  /**
   * When the files that nobody has asked about are parsed: `now`, before `open` returns; in the `background`, until
   * `signal` aborts or the indexes close; or, by default, `on_demand`, never.
   */
  readonly symbols?: "now" | "background" | "on_demand";
  readonly signal?: AbortSignal;
  onProgress?(progress: IndexProgress): void;
}

/** A process's indexes. All its runs share them. */
export interface Codebases {
  /** Builds or updates the index as needed. The result is good while `repository` is open. */
  open(spec: CodebaseSpec): Promise<Codebase>;
  /** Forgets the commits that have lain unused this long, and what only they needed. */
  clean(unusedForMs: number): Promise<{ readonly removed: number }>;
  /** Where all that is known of one repository is kept. */
  foldersOf(repositoryId: string): readonly string[];
  /** Removes those folders. Only for a repository that nobody has open. */
  forget(repositoryId: string): Promise<void>;
  close(): Promise<void>;
}
