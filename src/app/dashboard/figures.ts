import { type FigureName, type Reading, type Tally, TICKET_FATES, type TicketFate } from "../../domain/overview.js";
import type { RunFacts } from "../../domain/run-facts.js";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/** Some tickets, each as the facts of all its runs together, and some reviews with their comments. */
export interface Sample {
  readonly tickets: RunFacts[];
  readonly reviews: RunFacts[];
  readonly comments: { useful: number; judged: number };
}

export const emptySample = (): Sample => ({ tickets: [], reviews: [], comments: { useful: 0, judged: 0 } });

/** A ticket stands as its latest run does, and has cost what they all did. */
export function joinRuns(one: RunFacts, other: RunFacts): RunFacts {
  const [earlier, later] = one.createdAt <= other.createdAt ? [one, other] : [other, one];
  const keepsMerge = earlier.outcome?.state === "merged" && later.outcome?.state !== "merged";
  return {
    ...(keepsMerge ? earlier : later),
    createdAt: earlier.createdAt,
    costUsd: earlier.costUsd + later.costUsd,
    activeMs: earlier.activeMs + later.activeMs,
    inputTokens: earlier.inputTokens + later.inputTokens,
    cachedTokens: earlier.cachedTokens + later.cachedTokens,
    retries: earlier.retries + later.retries + 1,
    revisions: earlier.revisions + later.revisions,
    sandboxFailed: earlier.sandboxFailed || later.sandboxFailed,
    handedBack: later.handedBack ?? earlier.handedBack,
  };
}

export const handBackCause = (ticket: RunFacts): string | undefined => ticket.handedBack ?? ticket.blockedBy;

function fateOf({ status, finalStatus, outcome }: RunFacts): TicketFate {
  if (outcome?.state === "merged") return "merged";
  if (finalStatus === undefined || status === "waiting") return "underWay";
  if (finalStatus === "abandoned") return "stopped";
  return finalStatus === "ready_for_review" ? "ready" : "handedBack";
}

/** docs/dashboard.md defines each figure. One pass, since a period may hold a hundred thousand tickets. */
export function tally({ tickets, reviews, comments }: Sample): Tally {
  const fates = Object.fromEntries(TICKET_FATES.map((fate) => [fate, 0])) as Record<TicketFate, number>;
  const all = { usd: 0, input: 0, cached: 0, asked: 0 };
  const finished = { count: 0, usd: 0, proven: 0, retries: 0, handedBack: 0, sandboxFailed: 0 };
  const decided = { count: 0, usd: 0, clean: 0, reverted: 0, revisions: 0 };
  const minutes: number[] = [];
  const inReview: number[] = [];
  const toMerge: number[] = [];

  for (const ticket of tickets) {
    const fate = fateOf(ticket);
    fates[fate]++;
    all.usd += ticket.costUsd;
    all.input += ticket.inputTokens;
    all.cached += ticket.cachedTokens;
    if (ticket.inputTokens > 0) all.asked++;
    if (fate === "underWay") continue;

    finished.count++;
    finished.usd += ticket.costUsd;
    finished.retries += ticket.retries;
    if (ticket.published && ticket.verdict === "proven") finished.proven++;
    if (handBackCause(ticket) !== undefined) finished.handedBack++;
    if (ticket.sandboxFailed) finished.sandboxFailed++;
    minutes.push(ticket.activeMs / MINUTE_MS);
    // Nobody has decided on an open pull request, and a local branch's fate is never known.
    if (!ticket.followed || ticket.status !== "ended") continue;

    decided.count++;
    decided.usd += ticket.costUsd;
    const { outcome } = ticket;
    if (!outcome) continue;
    decided.revisions += ticket.revisions;
    inReview.push(outcome.reviewMs / HOUR_MS);
    if (fate !== "merged") continue;
    toMerge.push(Math.max(0, outcome.at - ticket.createdAt) / HOUR_MS);
    if (ticket.revisions <= 1) decided.clean++;
    if (outcome.reverted) decided.reverted++;
  }

  const reviewed = reviews.filter(({ review }) => review && review.status !== "skipped");
  const figures: Record<FigureName, Reading> = {
    cleanMergePercent: percent(decided.clean, decided.count),
    mergePercent: percent(toMerge.length, decided.count),
    revertPercent: percent(decided.reverted, toMerge.length),
    provenPercent: percent(finished.proven, finished.count),
    usdPerTicket: mean(finished.usd, finished.count),
    usdPerMerge: mean(decided.usd, toMerge.length),
    cacheHitPercent: { ...percent(all.cached, all.input), sample: all.asked },
    ticketMinutes: percentile(minutes, 0.95),
    hoursInReview: percentile(inReview, 0.5),
    hoursToMerge: percentile(toMerge, 0.5),
    revisionRounds: mean(decided.revisions, inReview.length),
    retryDepth: mean(finished.retries, finished.count),
    handBackPercent: percent(finished.handedBack, finished.count),
    sandboxFailurePercent: percent(finished.sandboxFailed, finished.count),
    usefulCommentPercent: percent(comments.useful, comments.judged),
    usdPerReview: mean(costOf(reviewed), reviewed.length),
    reviewMinutes: percentile(
      reviewed.map(({ activeMs }) => activeMs / MINUTE_MS),
      0.95,
    ),
  };
  return { tickets: tickets.length, reviews: reviews.length, spentUsd: all.usd + costOf(reviews), fates, figures };
}

const costOf = (runs: readonly RunFacts[]): number => runs.reduce((sum, { costUsd }) => sum + costUsd, 0);
const mean = (sum: number, sample: number): Reading => ({ value: sample === 0 ? null : sum / sample, sample });
const percent = (part: number, whole: number): Reading => mean(100 * part, whole);

/** By nearest rank, so it is always a value that occurred. */
function percentile(values: readonly number[], share: number): Reading {
  const value = new Float64Array(values).sort()[Math.ceil(share * values.length) - 1];
  return { value: value ?? null, sample: values.length };
}
