import type { Estimate } from "./estimate.js";

export type Unit = "share" | "count" | "usd" | "ms";

/** What is measured of each attempt at a fix. A share is of attempts, unless its label says otherwise. */
export const MEASURES = {
  fileRecall: { label: "File recall", unit: "share" },
  irrelevantFiles: { label: "Irrelevant files", unit: "count" },
  changedLines: { label: "Changed lines", unit: "count" },
  similarity: { label: "Similarity to the person's fix", unit: "share" },
  beyondScope: { label: "Went beyond its plan", unit: "share" },
  changesDependencies: { label: "Changed dependencies", unit: "share" },
  changesPublicApi: { label: "Changed a public API", unit: "share" },
  policyViolations: { label: "Policy violations", unit: "count" },
  brokeConventions: { label: "Broke a lint, format, type or build check", unit: "share" },
  costUsd: { label: "Cost", unit: "usd" },
  activeMs: { label: "Working time", unit: "ms" },
} as const satisfies Record<string, { label: string; unit: Unit }>;
export type MeasureName = keyof typeof MEASURES;

export const FAILURE_CAUSES = {
  environment: "Environment",
  localisation: "Localisation",
  misread: "Misread the ticket",
  no_test_run: "No test run",
  over_edit: "Over-edit",
  gave_up: "Gave up",
} as const;
export type FailureCause = keyof typeof FAILURE_CAUSES;

export const GROUPINGS = { language: "Language", repo: "Repository", kind: "Kind" } as const;

export const MERGEABILITY = { merge: "Merge as it is", edit: "Merge after small edits", reject: "Reject" } as const;
export type Mergeability = keyof typeof MERGEABILITY;

/** What two evaluations are compared on. */
export const COMPARED = {
  passed: { label: "Fixes that pass", unit: "share" },
  changedLines: { label: "Changed lines, where both pass", unit: "count" },
  irrelevantFiles: { label: "Irrelevant files, where both pass", unit: "count" },
  policyViolations: MEASURES.policyViolations,
  recall: { label: "Bugs found", unit: "share" },
  falsePositives: { label: "Clean changes flagged", unit: "share" },
  stopped: { label: "Negative cases stopped", unit: "share" },
  costUsd: MEASURES.costUsd,
  activeMs: MEASURES.activeMs,
} as const satisfies Record<string, { label: string; unit: Unit }>;
export type ComparedName = keyof typeof COMPARED;

export const namesOf = <Name extends string>(words: Readonly<Record<Name, unknown>>) =>
  Object.keys(words) as [Name, ...Name[]];

export const rateLabels = (k: number) =>
  ({
    passAt1: { label: "pass@1", meaning: "one attempt passes" },
    firstProven: { label: `Proof picks from ${k}`, meaning: "the first proven attempt passes" },
    passAtK: { label: `pass@${k}`, meaning: "at least one attempt passes" },
    passHatK: { label: `pass^${k}`, meaning: "every attempt passes" },
  }) as const;
export type RateName = keyof ReturnType<typeof rateLabels>;

/** With one attempt at each task, the others say nothing new. */
export const ratesShown = (k: number): RateName[] => (k > 1 ? namesOf(rateLabels(k)) : ["passAt1"]);

/** Never rounds to 0% or 100% what is neither. */
export function shareText(share: number): string {
  const rounded = Math.round(100 * share);
  if (rounded === 0 && share > 0) return "<1%";
  return rounded === 100 && share < 1 ? ">99%" : `${rounded}%`;
}

export const intervalText = ({ low, high }: Estimate): string => `${Math.round(100 * low)}–${Math.round(100 * high)}%`;

export const estimateText = (estimate: Estimate | null): string =>
  estimate ? `${shareText(estimate.value)} (${intervalText(estimate)})` : "unknown";

export function pointsText({ value, low, high }: Estimate): string {
  const signed = (share: number): string => `${share > 0 ? "+" : ""}${Math.round(100 * share)}`;
  return `${signed(value)} points (${signed(low)} to ${signed(high)})`;
}

export const pValueText = (p: number): string => (p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`);
