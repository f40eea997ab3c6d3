import { HOUR_MS, MINUTE_MS } from "../../domain/durations.js";
import type { FigureName, Reading, Tally } from "../../domain/overview.js";
import { percentile } from "./percentile.js";
import type { Work } from "./work.js";

/** What the work of one repository in one interval adds up to. Any figure for several follows from their sums. */
export class Sums {
  readonly fates = { merged: 0, ready: 0, handedBack: 0, stopped: 0, underWay: 0 };
  readonly tickets = { count: 0, usd: 0, input: 0, cached: 0, asked: 0 };
  readonly finished = { count: 0, usd: 0, proven: 0, retries: 0, handedBack: 0, sandboxFailed: 0 };
  readonly decided = { count: 0, usd: 0, ended: 0, revisions: 0, merged: 0, clean: 0, reverted: 0 };
  readonly reviews = { count: 0, usd: 0, made: 0, madeUsd: 0, useful: 0, rated: 0 };
  readonly times: Record<"ticket" | "inReview" | "toMerge" | "review", number[]> = {
    ticket: [],
    inReview: [],
    toMerge: [],
    review: [],
  };

  addReview({ costUsd, wasReviewed, activeMs }: Work): void {
    this.reviews.count++;
    this.reviews.usd += costUsd;
    if (!wasReviewed) return;
    this.reviews.made++;
    this.reviews.madeUsd += costUsd;
    this.times.review.push(activeMs);
  }

  addTicket(ticket: Work): void {
    const { tickets, finished, decided, times } = this;
    this.fates[ticket.fate]++;
    tickets.count++;
    tickets.usd += ticket.costUsd;
    tickets.input += ticket.inputTokens;
    tickets.cached += ticket.cachedTokens;
    if (ticket.inputTokens > 0) tickets.asked++;
    if (ticket.fate === "underWay") return;

    finished.count++;
    finished.usd += ticket.costUsd;
    finished.retries += ticket.retries;
    if (ticket.isProven) finished.proven++;
    if (ticket.handBackCause !== undefined) finished.handedBack++;
    if (ticket.sandboxFailed) finished.sandboxFailed++;
    times.ticket.push(ticket.activeMs);
    if (!ticket.isDecided) return;

    decided.count++;
    decided.usd += ticket.costUsd;
    if (ticket.reviewMs === undefined) return;
    decided.ended++;
    decided.revisions += ticket.revisions;
    times.inReview.push(ticket.reviewMs);
    if (ticket.fate !== "merged") return;

    decided.merged++;
    times.toMerge.push(ticket.untilEndMs);
    if (ticket.revisions <= 1) decided.clean++;
    if (ticket.isReverted) decided.reverted++;
  }
}

/** docs/dashboard.md defines each figure. */
export function tally(parts: readonly Sums[]): Tally {
  const { fates, tickets, finished, decided, reviews } = totalOf(parts);
  function time(of: keyof Sums["times"], share: number, unitMs: number): Reading {
    const values = new Float64Array(parts.reduce((length, { times }) => length + times[of].length, 0));
    let filled = 0;
    for (const { times } of parts) {
      values.set(times[of], filled);
      filled += times[of].length;
    }
    const ms = percentile(values, share);
    return { value: ms === undefined ? null : ms / unitMs, sample: values.length };
  }

  const figures: Record<FigureName, Reading> = {
    cleanMergePercent: percent(decided.clean, decided.count),
    mergePercent: percent(decided.merged, decided.count),
    revertPercent: percent(decided.reverted, decided.merged),
    provenPercent: percent(finished.proven, finished.count),
    usdPerTicket: mean(finished.usd, finished.count),
    usdPerMerge: mean(decided.usd, decided.merged),
    cacheHitPercent: { ...percent(tickets.cached, tickets.input), sample: tickets.asked },
    ticketMinutes: time("ticket", 0.95, MINUTE_MS),
    hoursInReview: time("inReview", 0.5, HOUR_MS),
    hoursToMerge: time("toMerge", 0.5, HOUR_MS),
    revisionRounds: mean(decided.revisions, decided.ended),
    retryDepth: mean(finished.retries, finished.count),
    handBackPercent: percent(finished.handedBack, finished.count),
    sandboxFailurePercent: percent(finished.sandboxFailed, finished.count),
    usefulCommentPercent: percent(reviews.useful, reviews.rated),
    usdPerReview: mean(reviews.madeUsd, reviews.made),
    reviewMinutes: time("review", 0.95, MINUTE_MS),
  };
  return { tickets: tickets.count, reviews: reviews.count, spentUsd: tickets.usd + reviews.usd, fates, figures };
}

function totalOf(parts: readonly Sums[]): Omit<Sums, "times"> {
  const total = new Sums();
  for (const group of ["fates", "tickets", "finished", "decided", "reviews"] as const) {
    const sums: Record<string, number> = total[group];
    for (const name of Object.keys(sums)) {
      sums[name] = parts.reduce((sum, part) => sum + ((part[group] as typeof sums)[name] ?? 0), 0);
    }
  }
  return total;
}

const mean = (sum: number, sample: number): Reading => ({ value: sample === 0 ? null : sum / sample, sample });
const percent = (part: number, whole: number): Reading => mean(100 * part, whole);
