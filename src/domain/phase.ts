import type { Outcome, PullRequest, RunProgress } from "./run.js";

export const PHASES = [
  "queued",
  "working",
  "deferred",
  "needs_approval",
  "needs_answer",
  "blocked",
  "draft",
  "ready",
  "merged",
  "stopped",
  "superseded",
] as const;

/** Where a run stands, in the words that people are told. */
export type RunPhase = (typeof PHASES)[number];

/** Those that follow from the run alone. It is `superseded` if it was waiting when its ticket got a new run. */
export type OwnPhase = Exclude<RunPhase, "superseded">;

/** Nothing more happens until a person acts. */
export const WAITING_PHASES: readonly RunPhase[] = ["needs_approval", "needs_answer", "blocked"];

export function phaseOf(
  { status, stage, finalStatus }: RunProgress,
  pullRequest?: Pick<PullRequest, "draft">,
  outcome?: Pick<Outcome, "state">,
): OwnPhase {
  if (outcome?.state === "merged") return "merged";
  if (status === "waiting") return "needs_approval";
  if (status === "deferred") return "deferred";
  switch (finalStatus) {
    case undefined:
      return stage === "admit" ? "queued" : "working";
    case "needs_human":
      return "needs_answer";
    case "blocked":
      return "blocked";
    case "abandoned":
      return "stopped";
    case "ready_for_review":
      return pullRequest?.draft ? "draft" : "ready";
  }
}
