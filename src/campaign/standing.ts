import { isDecided, type MemberStatus } from "../domain/campaign.js";
import { outageOfCause } from "../domain/outage.js";
import type { RunFacts } from "../domain/run-facts.js";
import type { Campaign, CampaignStore, MemberWithRun } from "../ports/campaigns.js";

interface Fate {
  readonly status: MemberStatus;
  /** Of a failure. */
  readonly cause?: string;
}

/** How a repository is doing. Nothing of it is stored, so it cannot lag behind its run. */
export interface Standing extends MemberWithRun, Fate {
  readonly costUsd: number;
}

export const isStuck = ({ status, cause }: Fate): boolean => status === "failed" && !isDecided(cause);

export async function readStandings(store: CampaignStore, campaign: Campaign): Promise<Standing[]> {
  return (await store.members(campaign.id, campaign.round)).map((each) => standingOf(each, campaign.served));
}

export function standingOf({ member, run }: MemberWithRun, served: boolean): Standing {
  const costUsd = member.offsetUsd + (run?.facts.costUsd ?? 0);
  if (run) return { member, run, costUsd, ...fateOf(run.facts, served) };
  if (member.refusal) return { member, costUsd, status: "failed", cause: member.refusal.cause };
  return { member, costUsd, status: member.runId ? "working" : "pending" };
}

function fateOf(facts: RunFacts, served: boolean): Fate {
  const { status, finalStatus, outcome, handedBack, blockedBy } = facts;
  const failed = (cause = "error"): Fate => ({ status: "failed", cause });
  if (outcome?.reverted) return failed("reverted");
  if (outcome) return outcome.state === "merged" ? { status: "merged" } : failed("closed");
  if (status === "waiting") return { status: "needs_approval" };
  switch (finalStatus) {
    case undefined:
      return { status: "working" };
    case "ready_for_review":
      return { status: status === "following" && facts.published?.draft ? "awaiting_ci" : "ready" };
    case "abandoned":
      return facts.needless ? { status: "unchanged" } : failed("cancelled");
    case "needs_human":
      return handedBack === "needs_agent" ? { status: "needs_agent" } : failed(handedBack);
    case "blocked":
      // The service itself tries again after an outage.
      return served && outageOfCause(blockedBy) ? { status: "working" } : failed(blockedBy);
  }
}
