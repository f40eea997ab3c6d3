import type { Verdict } from "./proof.js";
import type { TestCase } from "./test-run.js";

/** What a model looks for. */
export const JUDGED_CATEGORIES = [
  "correctness",
  "security",
  "concurrency",
  "api_misuse",
  "missing_tests",
  "convention",
] as const;
/** What the harness finds with no model: a failed or flagged proof, and a breach of policy. */
export const DETERMINISTIC_CATEGORIES = ["proof", "policy"] as const;
export const CATEGORIES = [...JUDGED_CATEGORIES, ...DETERMINISTIC_CATEGORIES] as const;
export type Category = (typeof CATEGORIES)[number];

/** The gravest first. */
export const SEVERITIES = ["critical", "high", "medium", "low"] as const;
export type Severity = (typeof SEVERITIES)[number];

/**
 * `reproduced`: the harness ran a test that shows it. `deterministic`: a check with no model found it.
 * `reasoned`: a second conversation confirmed it by reading.
 */
export type Evidence = "reproduced" | "deterministic" | "reasoned";

/** Why the behaviour that a finding expects is the right one. The harness has seen `quote` where it is cited. */
export interface Expectation {
  readonly source: "caller" | "document" | "ticket";
  /** Absent for a ticket. */
  readonly path?: string;
  readonly line?: number;
  readonly quote: string;
}

/** A new test file that the harness ran, in fresh sandboxes. */
export interface ReproducingTest {
  readonly path: string;
  readonly content: string;
  readonly command: string;
  /** The ids of the tests that fail on head. */
  readonly failing: readonly string[];
  /** What the first of them said. */
  readonly failure: string;
  /** `absent`: the code under test is new. */
  readonly onBase: "passed" | "absent";
}

/** New text for the lines `line` to `endLine` of the finding's file, on head. */
export interface Suggestion {
  readonly line: number;
  readonly endLine: number;
  /** Whole lines, joined by LF, with no final line end. Empty deletes them. */
  readonly replacement: string;
  /** The harness applied it and saw the reproducing test pass, and the nearby tests still pass. */
  readonly tested: boolean;
}

/** Every text in it may come from a model or the change, and is untrusted. */
export interface Finding {
  /** Lower-case hex. It follows from the file and the code, so pushes that only move the code keep it. */
  readonly fingerprint: string;
  readonly path: string;
  /** On head, from 1. It may lie outside the diff's hunks, and is 1 where the finding is about a whole file. */
  readonly line: number;
  readonly endLine: number;
  /** The text of those lines, by which they are found again. Empty for a whole file. */
  readonly snippet: string;
  readonly category: Category;
  readonly severity: Severity;
  readonly title: string;
  /** What is wrong. */
  readonly problem: string;
  /** Why it matters. */
  readonly impact: string;
  readonly howToCheck: string;
  /** False only in a category that is set to block. */
  readonly advisory: boolean;
  readonly evidence: Evidence;
  readonly expectation?: Expectation;
  readonly test?: ReproducingTest;
  readonly suggestion?: Suggestion;
  /** Of a `proof` finding: the existing tests that the change breaks. It is open while any of them fails. */
  readonly brokenTests?: readonly Pick<TestCase, "id" | "file">[];
}

/** What became of a finding from an earlier review. An open one has its place on the new head. */
export interface Recheck {
  readonly finding: Finding;
  readonly state: "fixed" | "open";
  readonly reason: string;
}

export interface LeftOut {
  readonly path: string;
  readonly reason: "documentation" | "lockfile" | "generated" | "binary" | "budget";
}

/** One of the smaller pull requests that a change which is too large could be. */
export interface SplitPart {
  readonly title: string;
  readonly paths: readonly string[];
}

export interface Review {
  /** A failed review may still hold findings, but says nothing of what it did not find. */
  readonly status: "reviewed" | "skipped" | "failed";
  /** Plain prose: what the change does, or why the review was skipped or failed. */
  readonly summary: string;
  /** The new ones, best first. */
  readonly findings: readonly Finding[];
  readonly earlier: readonly Recheck[];
  readonly risks: readonly string[];
  /** Null if no proof ran. `notes` says why. */
  readonly proof: { readonly verdict: Verdict; readonly reason: string } | null;
  /** Empty unless the change is too large. */
  readonly split: readonly SplitPart[];
  readonly leftOut: readonly LeftOut[];
  /** What this review could not do, such as run tests or ask a model. */
  readonly notes: readonly string[];
  /** The merge base. Findings are placed on the diff from it to `head`. */
  readonly base: string;
  readonly head: string;
  /** Only what changed after this commit was read. */
  readonly since: string | null;
}

/** The new findings, and the earlier ones that still hold. */
export const openFindings = ({ findings, earlier }: Review): Finding[] => [
  ...findings,
  ...earlier.flatMap(({ state, finding }) => (state === "open" ? finding : [])),
];

/** What stands for the result of a run that stopped early, whatever it had found. */
export function unfinishedReview(
  reason: string | null | undefined,
  known: Pick<Review, "base" | "head"> & Partial<Review>,
): Review {
  const nothing = { findings: [], earlier: [], risks: [], proof: null, split: [], leftOut: [], notes: [], since: null };
  return { ...nothing, ...known, status: "failed", summary: reason ?? "The review did not finish." };
}

/** The part of a run's request that says what to review. The request's `base` is the branch to merge into. */
export interface ReviewRequest {
  /** A ref to fetch, such as a branch or `refs/pull/7/head`. Absent for uncommitted work. */
  readonly head?: string;
  /** The commit to review. It must be in the history of `head`, or else in `pack`. */
  readonly headCommit: string;
  /** For uncommitted work: the stored pack of `headCommit`, by its SHA-256. */
  readonly pack?: string;
  /** The head of the last review. It is ignored if it can no longer be fetched. */
  readonly since?: string;
  /** In the request's `forge`. The run's ticket holds its title and description. */
  readonly pullRequest?: { readonly number: number; readonly url: string };
  /** No person asked for it, so `review.pullRequestUsd` applies. */
  readonly automatic?: boolean;
  /** `untrusted`, as for a fork: no registry credentials, and nothing shared with trusted runs. */
  readonly trust: "trusted" | "untrusted";
  /** Without it nothing is installed and no code of the repository runs. */
  readonly execute: boolean;
}

/** What a review is told before it starts. */
export interface ReviewBriefing {
  /** The ticket that the pull request links to. */
  readonly ticket?: { readonly reference: string; readonly title: string; readonly body: string };
  /** Posted earlier and not yet resolved. Each is checked again, and none is repeated. */
  readonly open: readonly Finding[];
  /** The files that the last review had no budget for. They are read whole, changed since or not. */
  readonly unread?: readonly string[];
  /** What the pull request's reviews have cost. It is set only if that is too much to ask a model again. */
  readonly spentUsd?: number;
  /** Never raised again, even on neighbouring lines. */
  readonly suppressed: readonly Pick<Finding, "fingerprint" | "path" | "snippet" | "category" | "brokenTests">[];
  /** Comments that people dismissed, newest first. The model sees the first few. */
  readonly negativeExamples: readonly (Pick<Finding, "path" | "title" | "problem"> & { readonly reason?: string })[];
  readonly quietCategories: readonly Category[];
  /** Findings in these are not advisory. */
  readonly blockingCategories: readonly Category[];
}

export const NO_BRIEFING: ReviewBriefing = {
  open: [],
  suppressed: [],
  negativeExamples: [],
  quietCategories: [],
  blockingCategories: [],
};
