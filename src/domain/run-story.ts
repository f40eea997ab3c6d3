import type { Activity, Plan } from "./agent-events.js";
import type { Usage } from "./conversation.js";
import type { RunPhase } from "./phase.js";
import type { Concern, Decision } from "./policy.js";
import type { Proof, Verdict } from "./proof.js";
import type { Review } from "./review.js";
import type { HandBack, Outcome, PullRequest, RunKind, RunProgress, Stage } from "./run.js";

/** A run as a list shows it. */
export interface RunSummary extends Pick<RunProgress, "status" | "stage" | "costUsd"> {
  readonly runId: string;
  readonly kind: RunKind;
  readonly title: string;
  readonly repo: string;
  readonly requestedBy: string;
  readonly phase: RunPhase;
  readonly finalStatus: NonNullable<RunProgress["finalStatus"]> | null;
  readonly reason: string | null;
  /** Its process ended in the middle of the work, and none will go on until it is resumed. */
  readonly interrupted: boolean;
  readonly verdict: Verdict | null;
  readonly ending: "merged" | "reverted" | "closed" | "unchanged" | Review["status"] | null;
  readonly findings: number | null;
  readonly durationMs: number;
  readonly createdAt: string;
  readonly updatedAt: string;
}

export const STEP_KINDS = ["model", "tool", "proof", "policy", "person", "harness"] as const;

export interface Step {
  /** Of the journal entry that completed it. */
  readonly seq: number;
  readonly kind: (typeof STEP_KINDS)[number];
  readonly stage: Stage;
  /** The model's id, the tool's name, or a few words. */
  readonly title: string;
  readonly detail: string;
  readonly result: Activity["result"] | "running";
  /** Milliseconds since the epoch. */
  readonly at: number;
  /** The working time since the step before. */
  readonly durationMs: number;
  readonly costUsd: number;
  readonly usage?: Usage;
  readonly activity?: Activity["kind"];
}

/** The long texts of one step. */
export interface StepText {
  readonly sections: readonly { readonly title: string; readonly text: string }[];
}

/** Something that made a run dear or slow, and the first step that shows it. */
export interface Drain {
  readonly text: string;
  readonly seq: number;
}

export interface ChosenFile {
  readonly path: string;
  readonly reasons: readonly string[];
  readonly planned: boolean;
  readonly changed: boolean;
}

export interface PolicyDecision {
  readonly seq: number;
  readonly at: number;
  readonly about: string;
  readonly decision: Decision;
  readonly concerns: readonly Pick<Concern, "rule" | "decision" | "message" | "approvedBy">[];
}

/** All that a run's page shows, but for its diff and the steps' long texts. */
export interface RunStory {
  readonly run: RunSummary;
  readonly ticket: { readonly body: string; readonly acceptanceCriteria: readonly string[]; readonly url?: string };
  readonly budget: { readonly usd: number; readonly steps: number; readonly minutes: number };
  readonly costEstimated: boolean;
  readonly steps: readonly Step[];
  readonly drains: readonly Drain[];
  readonly files: readonly ChosenFile[];
  readonly decisions: readonly PolicyDecision[];
  readonly approvals: readonly { readonly by: string; readonly at: number; readonly reason: string }[];
  /** What the run is waiting for now. */
  readonly approval?: { readonly subject: string; readonly reason: string };
  /** While `proposed`, the plan awaits approval. */
  readonly plan?: Plan & { readonly proposed: boolean };
  readonly handBack?: HandBack;
  /** `outdated`: the files have changed since. */
  readonly proof?: Proof & { readonly outdated: boolean };
  readonly pullRequest?: Pick<PullRequest, "title" | "branch" | "base" | "number" | "url">;
  readonly outcome?: Outcome;
  readonly review?: Review;
  readonly risks: readonly string[];
}
