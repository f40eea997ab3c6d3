import type { Identity } from "../../ports/git.js";

export interface PastCommit {
  readonly id: string;
  readonly author: Identity;
  /** Milliseconds since the epoch. */
  readonly at: number;
  readonly message: string;
  /** Empty for a merge, and for a commit of over 1,000 files. */
  readonly paths: readonly string[];
}

export interface BlamedLines {
  readonly line: number;
  readonly endLine: number;
  readonly commit: Omit<PastCommit, "paths">;
}

/** The newest ancestors of one commit, itself included. Nothing later is ever seen. */
export interface History {
  /** Newest first. */
  commits(): Promise<readonly PastCommit[]>;
  /** Newest first. */
  touching(path: string): Promise<readonly PastCommit[]>;
  /** Most often first. `share` is of the commits that touch `path`; sweeping ones do not count. */
  changedWith(path: string, limit: number): Promise<readonly { readonly path: string; readonly share: number }[]>;
  /** Lines are those of the commit, without a run's edits. Empty if git cannot tell. */
  blame(path: string, line: number, endLine: number): Promise<readonly BlamedLines[]>;
  /** By CODEOWNERS, or else those who changed it most. */
  ownersOf(path: string): Promise<{ readonly from: "codeowners" | "history"; readonly owners: readonly string[] }>;
}
