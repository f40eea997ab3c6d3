export interface RankedFile {
  readonly path: string;
  /** Its share of the belief, from 0 to 1. Zero for a file that was matched by its words alone, and not read. */
  readonly score: number;
  readonly why: string;
}

/** Something written about the same matter, in the same repository, before the commit that was searched. */
export interface RelatedItem {
  readonly kind: "doc" | "commit" | "pull_request" | "ticket";
  /** A path, a commit's id, or a number or key on the forge or tracker. */
  readonly reference: string;
  readonly title: string;
}

/** Where the agent is told to look first. */
export interface WorkingSet {
  readonly files: readonly RankedFile[];
  readonly related: readonly RelatedItem[];
  /** For the best files, the definitions that are closest to the ticket. */
  readonly outlines: readonly {
    readonly path: string;
    readonly definitions: readonly { readonly name: string; readonly line: number }[];
  }[];
}
