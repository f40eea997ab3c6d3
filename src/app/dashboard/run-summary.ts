import type { RunSummary } from "../../domain/run-story.js";
import type { ListedFacts } from "../../ports/dashboard-store.js";

export function summaryOf({ id, facts, phase, title, requestedBy, reason, interrupted }: ListedFacts): RunSummary {
  const { kind, repo, status, stage, costUsd, outcome, review } = facts;
  return {
    runId: id,
    kind,
    title,
    repo,
    requestedBy,
    phase,
    status,
    stage,
    finalStatus: facts.finalStatus ?? null,
    reason: reason ?? null,
    interrupted,
    verdict: facts.verdict ?? null,
    ending: outcome?.reverted
      ? "reverted"
      : (outcome?.state ?? review?.status ?? (facts.needless ? "unchanged" : null)),
    findings: review?.findings ?? null,
    costUsd,
    durationMs: facts.activeMs,
    createdAt: new Date(facts.createdAt).toISOString(),
    updatedAt: new Date(facts.at).toISOString(),
  };
}
