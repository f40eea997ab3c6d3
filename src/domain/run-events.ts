import type { StoredChange } from "./change.js";
import type { OutsideTool } from "./outside-tool.js";
import type { Concern, Decision, PolicySummary } from "./policy.js";
import type { ModuleReadiness, Proof } from "./proof.js";
import type {
  BranchRecord,
  FinalStatus,
  HandBack,
  Outcome,
  PullRequest,
  Signal,
  Stage,
  WorkspaceRecord,
} from "./run.js";
import type { WorkingSet } from "./working-set.js";

/** The part of a journal that the engine and the workflows write. */
export type RunEvent =
  /** A process took the run up. The time since the entry before was not spent working. */
  | { readonly type: "run_resumed" }
  /** Also makes a waiting or ended run active again. */
  | { readonly type: "stage_entered"; readonly stage: Stage }
  | { readonly type: "signal_received"; readonly signalId: string; readonly signal: Signal }
  | { readonly type: "warning_raised"; readonly text: string }
  | { readonly type: "egress_refused"; readonly text: string }
  /** `pack` is there if the harness made the base itself, of uncommitted work. */
  | { readonly type: "base_pinned"; readonly workspace: WorkspaceRecord; readonly pack?: string }
  /** What the harness saw when it reproduced the ticket's failure on base, for the agent to start from. */
  | {
      readonly type: "ticket_reproduced";
      readonly evidence: string;
      readonly tests: readonly string[];
      readonly findings?: number;
    }
  | { readonly type: "modules_checked"; readonly modules: readonly ModuleReadiness[] }
  | { readonly type: "working_set_chosen"; readonly workingSet: WorkingSet }
  | { readonly type: "outside_tools_chosen"; readonly tools: readonly OutsideTool[] }
  | { readonly type: "checkpoint_saved"; readonly changes: readonly StoredChange[] }
  | {
      readonly type: "change_committed";
      readonly commit: string;
      /** The stored diff from the base, by its SHA-256. Absent where an earlier change is restored. */
      readonly diff?: string;
      /** The stored pack of the commit, by its SHA-256. With it, any machine has the very same commit. */
      readonly pack?: string;
      readonly title: string;
      readonly summary: string;
      readonly risks: readonly string[];
    }
  | { readonly type: "proof_recorded"; readonly proof: Proof }
  | { readonly type: "policy_applied"; readonly summary: PolicySummary }
  | {
      readonly type: "policy_decided";
      /** A tool's name, a commit, or `lockfiles`. */
      readonly about: string;
      readonly decision: Decision;
      readonly concerns: readonly Concern[];
    }
  /** The run waits. An approval holds for this `subject` alone, and only from someone other than `notBy`. */
  | { readonly type: "approval_requested"; readonly subject: string; readonly reason: string; readonly notBy?: string }
  /** `replaces` is an earlier run's commit on the same ticket's branch. */
  | { readonly type: "push_intended"; readonly branch: BranchRecord; readonly replaces?: string }
  | { readonly type: "branch_pushed"; readonly branch: BranchRecord }
  | { readonly type: "pull_request_published"; readonly pullRequest: PullRequest }
  | { readonly type: "run_deferred"; readonly behind: string; readonly reason: string }
  /** The run has nothing to do until its open pull request changes. */
  | {
      readonly type: "run_following";
      readonly finalStatus: FinalStatus;
      readonly reason: string;
      readonly handBack?: HandBack;
    }
  | { readonly type: "outcome_recorded"; readonly outcome: Outcome }
  | {
      readonly type: "run_ended";
      readonly finalStatus: FinalStatus;
      readonly reason: string;
      readonly handBack?: HandBack;
    };
