import { z } from "zod";
import type { FigureName } from "../domain/overview.js";

const percent = (preset: number, meaning: string) => z.number().min(0).max(100).default(preset).describe(meaning);
const amount = (preset: number, meaning: string) => z.number().min(0).default(preset).describe(meaning);

/** What the overview holds each figure against. They limit nothing. */
export const targetSettings = z.strictObject({
  cleanMergePercent: percent(40, "At least this share of tickets merges with at most one revision."),
  mergePercent: percent(40, "At least this share of tickets merges."),
  revertPercent: percent(0, "At most this share of merges is reverted."),
  provenPercent: percent(40, "At least this share of tickets is published with the verdict `proven`."),
  usdPerTicket: amount(5, "The most that an attempted ticket should cost, on average."),
  usdPerMerge: amount(12.5, "The most that should be spent for each merge, failed attempts included."),
  cacheHitPercent: percent(80, "At least this share of input tokens comes from the provider's cache."),
  ticketMinutes: amount(30, "The most working time for a ticket, at the 95th percentile."),
  hoursInReview: amount(24, "The longest that a pull request should wait for its decision, at the median."),
  hoursToMerge: amount(48, "The longest from a ticket's first run to its merge, at the median."),
  revisionRounds: amount(1, "The most requests for changes to a pull request, on average."),
  retryDepth: amount(1, "The most times that a ticket's work is sent back or started again, on average."),
  handBackPercent: percent(50, "At most this share of tickets is handed back."),
  sandboxFailurePercent: percent(1, "At most this share of tickets meets a failure of the sandbox."),
  usefulCommentPercent: percent(60, "At least this share of review comments is addressed or liked."),
  usdPerReview: amount(0.5, "The most that a review should cost, on average."),
  reviewMinutes: amount(5, "The most working time for a review, at the 95th percentile."),
} satisfies Record<FigureName, z.ZodType>);
