import {
  type CampaignSummary,
  type CostEstimate,
  MEMBER_STATUSES,
  type MemberReport,
  type MemberStatus,
} from "../domain/campaign.js";
import { clipMiddle } from "../domain/text.js";
import type { Campaign } from "../ports/campaigns.js";
import { allowanceOf } from "./order.js";
import type { Standing } from "./standing.js";

const REASON_LENGTH = 1000;

export function summaryOf(campaign: Campaign, standings: readonly Standing[]): CampaignSummary {
  const { id, file, status, reason, served, requestedBy, round, startedAt, nextRoundAt, budgetUsd } = campaign;
  const counts = Object.fromEntries(MEMBER_STATUSES.map((each) => [each, 0])) as Record<MemberStatus, number>;
  const causes = new Map<string, number>();
  for (const { status, cause } of standings) {
    counts[status]++;
    if (cause) causes.set(cause, (causes.get(cause) ?? 0) + 1);
  }
  return {
    id,
    title: file.title,
    status,
    reason,
    dryRun: campaign.dryRun !== undefined,
    served,
    requestedBy,
    round,
    startedAt: new Date(startedAt).toISOString(),
    nextRoundAt: nextRoundAt === undefined ? undefined : new Date(nextRoundAt).toISOString(),
    costUsd: standings.reduce((sum, { costUsd }) => sum + costUsd, 0),
    budgetUsd,
    minSuccessPercent: file.minSuccessPercent,
    counts,
    causes: [...causes].map(([cause, count]) => ({ cause, count })).sort((a, b) => b.count - a.count),
  };
}

export function memberReportOf({ member, run, status, cause, costUsd }: Standing): MemberReport {
  const reason = run?.reason ?? member.refusal?.reason;
  return {
    repo: member.repo,
    status,
    wave: member.wave,
    runId: run && member.runId,
    costUsd,
    usedAgent: (run?.facts.inputTokens ?? 0) > 0,
    verdict: run?.facts.verdict,
    cause,
    reason: reason && clipMiddle(reason, REASON_LENGTH),
    pullRequest: run?.pullRequest,
    escalation: run && member.escalation,
  };
}

/** Scales what a dry run has seen so far to the whole selection. `each` is the cost of one run of the agent. */
export function estimateOf(
  campaign: Campaign,
  standings: readonly Standing[],
  each: { readonly usd: number; readonly basis: string },
): CostEstimate {
  const repositories = campaign.dryRun?.selected ?? standings.length;
  const tried = standings.filter(({ status }) => status !== "pending" && status !== "working");
  const scaled = (...statuses: MemberStatus[]): number =>
    Math.ceil((tried.filter(({ status }) => statuses.includes(status)).length * repositories) / (tried.length || 1));
  const needingAgent = scaled("needs_agent");
  // Any change may come to need the agent: once it is approved, or for CI and reviews.
  const changing = campaign.file.instructions ? scaled("needs_agent", "needs_approval", "ready") : 0;
  const allowance = allowanceOf(campaign);
  return {
    repositories,
    needingAgent,
    usd: needingAgent * Math.min(each.usd, allowance),
    atMostUsd: Math.min(campaign.budgetUsd, changing * allowance),
    basis: each.basis,
  };
}
