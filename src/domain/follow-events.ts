export interface CiJob {
  /** Differs for each attempt. */
  readonly id: string;
  readonly name: string;
  /** A job that is skipped, neutral or allowed to fail is `ignored`. */
  readonly state: "pending" | "awaiting_approval" | "passed" | "failed" | "ignored";
  readonly url?: string;
  readonly summary?: string;
}

/** `none`: nothing has reported on the commit. */
export type CiState = "none" | "pending" | "awaiting_approval" | "passed" | "failed";

/** Something that a person with write access asked for on the pull request. */
export interface ReviewRequest {
  readonly commentId: string;
  /** Absent for a comment on the pull request as a whole. */
  readonly threadId?: string;
  readonly by: string;
  readonly place?: string;
  readonly text: string;
}

/** Why the agent went back to work on an open pull request. */
export type Round =
  | {
      readonly cause: "ci";
      readonly failedJobs: readonly string[];
      readonly reproduced: boolean;
      /** Between CI's environment and the sandbox. */
      readonly differences: readonly string[];
    }
  | { readonly cause: "undo" }
  | { readonly cause: "review"; readonly requests: readonly ReviewRequest[] }
  | { readonly cause: "conflict"; readonly files: readonly string[] };

/** A run whose reason is the first of these, or begins with the second, has a branch in CI. Both are stored. */
export const WAITING_FOR_CI = "Waiting for CI.";
export const CI_IS_RERUNNING = "CI is running";

/** The part of a journal that tells of an open pull request. */
export type FollowEvent =
  | { readonly type: "ci_observed"; readonly commit: string; readonly state: CiState; readonly jobs: readonly CiJob[] }
  | { readonly type: "ci_retried"; readonly commit: string; readonly job: CiJob }
  /** `from` is the branch's commit at the time. */
  | { readonly type: "round_started"; readonly from: string; readonly round: Round }
  /** Everyone who had to be told of the round's result has been. */
  | { readonly type: "round_closed" };
