import type { Verdict } from "./proof.js";

/** What a campaign asks of one of its runs, beyond the ticket. */
export interface CampaignTask {
  readonly name: string;
  /** Equal for as long as the campaign asks for the same change. */
  readonly workKey: string;
  /** A command that fails for as long as the repository needs the change. */
  readonly check?: string;
  readonly codemod?: { readonly command: string; readonly registries: boolean };
  /** How often the suite runs on base, to find flaky tests. */
  readonly reruns?: number;
  readonly mayCallAgent: boolean;
  /** A merged pull request is not the end of it. */
  readonly recurs: boolean;
}

export interface RerunTest {
  readonly id: string;
  readonly passes: number;
  readonly failures: number;
}

/** The part of a journal that only a campaign's runs have. */
export type CampaignEvent =
  | {
      readonly type: "check_ran";
      readonly command: string;
      readonly tree: string;
      readonly passed: boolean;
      readonly output: string;
    }
  /** `paths` are the files that it changed. */
  | {
      readonly type: "codemod_ran";
      readonly passed: boolean;
      readonly output: string;
      readonly paths: readonly string[];
    }
  /** On base, `tests` are those that both passed and failed. On a change, they are the same ones again. */
  | {
      readonly type: "tests_rerun";
      readonly tree: string;
      readonly runs: number;
      readonly tests: readonly RerunTest[];
      /** How they failed. */
      readonly output: string;
    }
  /** What the campaign does before any agent is done, and left work to do. */
  | { readonly type: "change_found_needed" }
  | { readonly type: "change_found_needless" };

/** `paused`: by a person. `halted`: by the success floor or the spending limit. */
export const CAMPAIGN_STATUSES = ["running", "paused", "halted", "finished"] as const;
export type CampaignStatus = (typeof CAMPAIGN_STATUSES)[number];

/** Where one repository stands. `needs_agent` is for dry runs, which call no model. */
export const MEMBER_STATUSES = [
  "merged",
  "ready",
  "awaiting_ci",
  "needs_approval",
  "needs_agent",
  "failed",
  "working",
  "unchanged",
  "pending",
] as const;
export type MemberStatus = (typeof MEMBER_STATUSES)[number];

export const MEMBER_LABELS: Readonly<Record<MemberStatus, string>> = {
  merged: "Merged",
  ready: "Ready",
  awaiting_ci: "Waiting for CI",
  needs_approval: "Needs approval",
  needs_agent: "Needs the agent",
  failed: "Failed",
  working: "Working",
  unchanged: "Nothing to change",
  pending: "Not started",
};

export const CAMPAIGN_ACTIONS = ["pause", "resume", "retry", "escalate"] as const;
export type CampaignAction = (typeof CAMPAIGN_ACTIONS)[number];

export interface MemberReport {
  /** `FORGE:PATH`, or else its path or URL. */
  readonly repo: string;
  readonly status: MemberStatus;
  /** 0 is the pilot. */
  readonly wave?: number;
  readonly runId?: string;
  /** In this round, retries included. */
  readonly costUsd: number;
  readonly usedAgent: boolean;
  readonly verdict?: Verdict;
  /** Of a failure. */
  readonly cause?: string;
  readonly reason?: string;
  readonly pullRequest?: { readonly branch: string; readonly url?: string };
  /** `url` is the issue's, where one was opened. */
  readonly escalation?: { readonly owners: readonly string[]; readonly url?: string };
}

export interface CampaignSummary {
  /** Its name, which for a dry run ends in `.dry-run`. */
  readonly id: string;
  readonly title: string;
  readonly status: CampaignStatus;
  readonly reason?: string;
  readonly dryRun: boolean;
  /** The service works on it. */
  readonly served: boolean;
  readonly requestedBy: string;
  readonly round: number;
  /** Of this round, in ISO 8601. */
  readonly startedAt: string;
  readonly nextRoundAt?: string;
  readonly costUsd: number;
  readonly budgetUsd: number;
  readonly minSuccessPercent: number;
  readonly counts: Readonly<Record<MemberStatus, number>>;
  /** The commonest first. */
  readonly causes: readonly { readonly cause: string; readonly count: number }[];
}

/** People have had their say on these failures, so they are neither tried again nor escalated. */
export const isDecided = (cause?: string): boolean => ["closed", "reverted", "taken_over"].includes(cause ?? "");

export const stuckIn = ({ causes }: CampaignSummary): number =>
  causes.reduce((sum, { cause, count }) => sum + (isDecided(cause) ? 0 : count), 0);

/** What the real campaign would cost. */
export interface CostEstimate {
  /** All that the file selects, of which a dry run may have tried fewer. */
  readonly repositories: number;
  readonly needingAgent: number;
  readonly usd: number;
  /** What the limits allow. */
  readonly atMostUsd: number;
  /** Where the cost of one repository comes from. */
  readonly basis: string;
}

export interface CampaignReport extends CampaignSummary {
  readonly repositories: readonly MemberReport[];
  readonly estimate?: CostEstimate;
}
