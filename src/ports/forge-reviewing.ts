import type { Account } from "./discussion.js";

export interface ListedPullRequest {
  readonly number: number;
  /** It may lag behind a push, or be missing just after one. */
  readonly headCommit?: string;
  readonly createdAt: number;
  /** Where the forge tells. Reactions do not change it. */
  readonly updatedAt?: number;
}

/** New text for whole lines that lie in one hunk, from `line` on. */
export interface LineSuggestion {
  readonly line: number;
  /** The lines as they are, without their line ends. Never empty. */
  readonly original: readonly string[];
  readonly replacement: string;
}

/** A line that the pull request's diff shows on its new side. */
export interface Anchor {
  readonly path: string;
  /** Differs from `path` for a renamed file. */
  readonly oldPath: string;
  readonly line: number;
  /** Only for a line that the change leaves as it was. */
  readonly oldLine?: number;
}

export interface LineComment extends Anchor {
  /** The head that the anchor is valid for. */
  readonly commit: string;
  /** Inert Markdown. The adapter ends it with the suggestion, in the form that its forge can apply. */
  readonly body: string;
  readonly marker: string;
  /** It covers `line`. */
  readonly suggestion?: LineSuggestion;
}

export interface ThreadEnding {
  readonly as: "fixed" | "dismissed";
  readonly body: string;
  readonly marker: string;
}

export interface Reaction {
  readonly by: Account;
  readonly approves: boolean;
}
