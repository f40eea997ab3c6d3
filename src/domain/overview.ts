/** Each name ends in its unit, and is also the name of its target in the settings. */
export const FIGURE_NAMES = [
  "cleanMergePercent",
  "mergePercent",
  "revertPercent",
  "provenPercent",
  "usdPerTicket",
  "usdPerMerge",
  "cacheHitPercent",
  "ticketMinutes",
  "hoursInReview",
  "hoursToMerge",
  "revisionRounds",
  "retryDepth",
  "handBackPercent",
  "sandboxFailurePercent",
  "usefulCommentPercent",
  "usdPerReview",
  "reviewMinutes",
] as const;
export type FigureName = (typeof FIGURE_NAMES)[number];

export interface Reading {
  /** Null when there is nothing to measure. */
  readonly value: number | null;
  /** How many tickets, merges, reviews or comments it rests on. */
  readonly sample: number;
}

export const TICKET_FATES = ["merged", "ready", "handedBack", "stopped", "underWay"] as const;
export type TicketFate = (typeof TICKET_FATES)[number];

/** The figures for some of the runs. */
export interface Tally {
  readonly tickets: number;
  readonly reviews: number;
  /** Of tickets and reviews together. */
  readonly spentUsd: number;
  readonly fates: Readonly<Record<TicketFate, number>>;
  readonly figures: Readonly<Record<FigureName, Reading>>;
}

export interface Overview {
  /** Milliseconds since the epoch. A ticket counts where its first run of the period began. */
  readonly from: number;
  readonly to: number;
  readonly intervalDays: number;
  readonly targets: Readonly<Record<FigureName, number>>;
  /** The operator's `budget.usd`. */
  readonly budgetUsd: number;
  readonly total: Tally;
  /** Oldest first. */
  readonly intervals: readonly (Tally & { readonly from: number })[];
  /** Busiest first. */
  readonly repositories: readonly (Tally & { readonly repo: string })[];
  /** Commonest first. */
  readonly handBacks: readonly { readonly cause: string; readonly tickets: number }[];
}
