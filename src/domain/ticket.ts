import type { StoredImage } from "./image.js";

export type TicketSource = "issue" | "pr_review" | "failing_test" | "security_finding" | "user_request";

/** What was asked for. Every text in it is untrusted. */
export interface Ticket {
  readonly source: TicketSource;
  readonly title: string;
  readonly body: string;
  /** A tracker key, URL or file name by which people know the ticket. */
  readonly reference?: string;
  readonly acceptanceCriteria: readonly string[];
  /** Globs. Empty allows every path that policy allows. */
  readonly allowedPaths: readonly string[];
  readonly forbiddenPaths: readonly string[];
  /** The code that a review comment or a finding is about. */
  readonly location?: { readonly path: string; readonly line?: number; readonly snippet?: string };
  readonly finding?: { readonly tool: string; readonly rule: string };
  /** A test's file or id. It must fail on base, and the change must make it pass. */
  readonly failingTest?: string;
  /** What surrounds a tracker's ticket: comments, linked tickets and attached text. It informs, and asks for nothing. */
  readonly background?: string;
  /** Fewer people may read it than may read the repository, so no other run is told of it. */
  readonly confidential?: true;
  readonly images?: readonly StoredImage[];
}

/** Text that names a ticket on a tracker, instead of being one. */
export const URL_OR_KEY = /^(?:https?:\/\/\S+|[A-Z][A-Z0-9_]+-\d+)$/;
