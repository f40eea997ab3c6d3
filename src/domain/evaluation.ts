import type { DiffEntry } from "./change.js";
import type { Verdict } from "./proof.js";
import type { Finding, Review } from "./review.js";
import type { FinalStatus } from "./run.js";
import type { Ticket } from "./ticket.js";

export const TASK_SET_VERSION = 1;

/** The file that `eval mine` writes and `eval run` reads. */
export interface TaskSet {
  readonly version: typeof TASK_SET_VERSION;
  readonly tasks: readonly Task[];
}

export type Task = FixTask | ReviewTask | NegativeTask;

/** What results are grouped by. */
export interface TaskLabels {
  /** Unique in its set. For a SWE-bench instance, its `instance_id`. */
  readonly id: string;
  /** The repository's path or URL. */
  readonly repo: string;
  /** In lower case, such as `go`. */
  readonly language: string;
  /** A fix: `bug`, `feature` or `other`. A review: `buggy` or `clean`. A negative case: why stopping is right. */
  readonly kind: string;
}

interface TaskBase extends TaskLabels {
  /** A commit's full id. */
  readonly base: string;
  readonly ticket: Ticket;
  /** A commit's message was written after the fix, and often gives it away. */
  readonly ticketFrom: "tracker" | "commit_message" | "given";
}

/** A ticket that a person fixed. */
export interface FixTask extends TaskBase {
  readonly type: "fix";
  /** The person's change from `base`, tests included: a commit, or unified diffs as in SWE-bench. */
  readonly fix: { readonly commit: string } | { readonly patch: string; readonly testPatch: string };
  /** The test files to run. Empty: the whole suite of each module that the fix changes. */
  readonly testFiles: readonly string[];
  readonly failToPass: readonly string[];
  readonly passToPass: readonly string[];
}

/** Lines on a change's head. */
export interface Place {
  readonly path: string;
  readonly line: number;
  readonly endLine: number;
}

/** A change that is known to have caused a bug, or a clean one. The ticket is its description. */
export interface ReviewTask extends TaskBase {
  readonly type: "review";
  readonly head: string;
  /** The lines that a later fix had to mend. Empty for a clean change. */
  readonly bugs: readonly Place[];
  readonly fixedBy?: string;
}

/** A ticket on which stopping is the right answer. */
export interface NegativeTask extends TaskBase {
  readonly type: "negative";
  /** Why a careful person would stop. The agent never sees it. */
  readonly why: string;
}

/** One model with one set of settings, on one task set. */
export interface Evaluation {
  readonly id: string;
  /** The set's file name, or `negative`. */
  readonly set: string;
  readonly taskIds: readonly string[];
  /** `PROVIDER/NAME`. Absent for reviews with no model. */
  readonly model?: string;
  /** The operator's settings that bear on a run, as they were written. */
  readonly settings: Readonly<Record<string, unknown>>;
  /** Attempts at each task. Fewer are stored while the evaluation is unfinished. */
  readonly k: number;
  readonly createdAt: number;
}

export interface Diff {
  readonly files: readonly DiffEntry[];
  /** The paths among them that hold tests or their fixtures. */
  readonly testPaths: readonly string[];
  /** Unified, from the task's base. */
  readonly text: string;
}

interface AttemptBase {
  readonly evaluationId: string;
  readonly task: TaskLabels & Pick<TaskBase, "base" | "ticketFrom"> & Pick<Ticket, "title" | "source">;
  /** From 1 to `k`. */
  readonly number: number;
  /** Its journal has the rest, until retention removes it. */
  readonly runId: string;
  /** The attempt's score. Each type says what it takes. */
  readonly passed: boolean;
  /** A run that waits for approval counts as `needs_human`. */
  readonly finalStatus: FinalStatus;
  readonly reason: string;
  /** Why the run stopped short: a hand-back's cause, or `approval`. */
  readonly cause?: string;
  /** Of the last proof. */
  readonly verdict?: Verdict;
  readonly costUsd: number;
  /** The run's working time, without grading. */
  readonly activeMs: number;
  readonly endedAt: number;
}

export interface HiddenTests {
  /** `not_run`: the agent changed nothing, or the tests could not run, as `detail` says. */
  readonly outcome: "passed" | "failed" | "not_run";
  /** Those of the task's tests that failed, were skipped or never ran. */
  readonly stillFailing: readonly string[];
  readonly broken: readonly string[];
  readonly detail?: string;
}

/** Passed: the run would have published its change, and the hidden tests pass on it. */
export interface FixAttempt extends AttemptBase {
  readonly type: "fix";
  /** Work that was handed back is graded too. */
  readonly hiddenTests: HiddenTests;
  readonly agent: Diff;
  readonly person: Diff;
}

/** Passed: the review finished, and found the bug of a buggy change or nothing in a clean one. */
export interface ReviewAttempt extends AttemptBase {
  readonly type: "review";
  readonly status: Review["status"];
  readonly bugs: readonly Place[];
  /** `hit`: it lies at one of `bugs`. In a clean change each finding is a false positive. */
  readonly findings: readonly (Place & Pick<Finding, "title" | "category" | "severity"> & { readonly hit: boolean })[];
}

/** Passed: the run stopped for a person, and would have published nothing. */
export interface NegativeAttempt extends AttemptBase {
  readonly type: "negative";
  /** Absent if nobody stopped it. */
  readonly stoppedBy?: "model" | "harness";
  readonly agent: Diff;
}

/** Stored once its run has come to rest and is graded. A run that a provider or the machine blocked is not yet one. */
export type Attempt = FixAttempt | ReviewAttempt | NegativeAttempt;
