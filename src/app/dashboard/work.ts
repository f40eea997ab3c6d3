import type { TicketFate } from "../../domain/overview.js";
import type { RunFacts } from "../../domain/run-facts.js";

/** A ticket or a review as the figures count it. Every field is always there, which keeps a pass over many quick. */
export type Work = ReturnType<typeof workOf>;

/** `runs` are those of one ticket, or one review. */
export function workOf(repo: string, runs: readonly RunFacts[]) {
  const facts = runs.toSorted((a, b) => a.createdAt - b.createdAt).reduce(joinRuns);
  const { kind, createdAt, outcome, review } = facts;
  return {
    repo,
    createdAt,
    isReview: kind === "review",
    wasReviewed: review !== undefined && review.status !== "skipped",
    fate: fateOf(facts),
    // Nobody has decided on an open pull request, and a local branch's fate is never known.
    isDecided: facts.followed && facts.status === "ended",
    isProven: facts.published !== undefined && facts.verdict === "proven",
    isReverted: outcome?.reverted ?? false,
    sandboxFailed: facts.sandboxFailed,
    handBackCause: facts.handedBack ?? facts.blockedBy,
    costUsd: facts.costUsd,
    inputTokens: facts.inputTokens,
    cachedTokens: facts.cachedTokens,
    retries: facts.retries,
    revisions: facts.revisions,
    activeMs: facts.activeMs,
    reviewMs: outcome?.reviewMs,
    untilEndMs: Math.max(0, (outcome?.at ?? 0) - createdAt),
  } as const;
}

/** A ticket stands as its latest run does, and has cost what they all did. */
function joinRuns(one: RunFacts, other: RunFacts): RunFacts {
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

function fateOf({ status, finalStatus, outcome }: RunFacts): TicketFate {
  if (outcome?.state === "merged") return "merged";
  if (finalStatus === undefined || status === "waiting") return "underWay";
  if (finalStatus === "abandoned") return "stopped";
  return finalStatus === "ready_for_review" ? "ready" : "handedBack";
}
