import type { Verification } from "./command.js";
import type { Finding, LeftOut, Recheck, Review, ReviewBriefing } from "./review.js";

/** A suspicion that is yet to be verified. */
export type Candidate = Omit<Finding, "advisory" | "evidence" | "expectation" | "test" | "suggestion">;

export type TrialTree = "base" | "head" | "head_with_fix";

/** The part of a journal that the review workflow writes. */
export type ReviewEvent =
  /** The tip of the branch to merge into. Settings and instructions are read from it. `pack` is the request's. */
  | { readonly type: "target_pinned"; readonly commit: string; readonly pack?: string }
  /** The diff runs from the pinned base to `head`. The model reads `paths`, which are in order of risk. */
  | {
      readonly type: "review_scoped";
      readonly head: string;
      readonly since?: string;
      readonly paths: readonly string[];
      readonly leftOut: readonly LeftOut[];
    }
  | { readonly type: "review_briefed"; readonly briefing: ReviewBriefing }
  /** What policy and the proof found, with no model. */
  | {
      readonly type: "checks_finished";
      readonly findings: readonly Finding[];
      readonly risks: readonly string[];
      readonly tooLarge: boolean;
    }
  /** Something that the review could not do, for its reader. */
  | { readonly type: "review_limited"; readonly note: string }
  /** The agent's events that follow, up to the next of these, are one conversation. */
  | {
      readonly type: "conversation_opened";
      readonly purpose: "find" | "verify";
      /** The fingerprint of what it is about. */
      readonly subject?: string;
    }
  | { readonly type: "candidates_found"; readonly overview: string; readonly candidates: readonly Candidate[] }
  | { readonly type: "candidate_confirmed"; readonly candidate: string; readonly finding: Finding }
  | {
      readonly type: "candidate_dropped";
      readonly candidate: string;
      readonly outcome: "refuted" | "intended" | "unverified";
      readonly reason: string;
    }
  /** The harness ran tests for a finding, outside the proof. */
  | { readonly type: "trial_ran"; readonly tree: TrialTree; readonly run: Verification; readonly durationMs: number }
  /** A verifier's test did not reproduce its candidate. It `refutes` it if it ran and told against it. */
  | {
      readonly type: "reproduction_failed";
      readonly candidate: string;
      readonly refutes: boolean;
      readonly reason: string;
    }
  | { readonly type: "finding_rechecked"; readonly recheck: Recheck }
  /** `failure` is a short, stable word for why a failed review failed. */
  | { readonly type: "review_completed"; readonly review: Review; readonly failure?: string };
