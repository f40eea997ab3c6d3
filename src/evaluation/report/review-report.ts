import type { ReviewAttempt } from "../../domain/evaluation.js";
import type { ReviewReport } from "../../domain/evaluation-report.js";
import { mean, median } from "../statistics/averages.js";
import { rateOver, taskMeans } from "./measured.js";

export const isBuggy = ({ bugs }: ReviewAttempt): boolean => bugs.length > 0;
export const hasFindings = ({ findings }: ReviewAttempt): boolean => findings.length > 0;

export function reviewReport(attempts: readonly ReviewAttempt[]): ReviewReport {
  const clean = attempts.filter((attempt) => !isBuggy(attempt));
  return {
    recall: rateOver(attempts.filter(isBuggy), ({ passed }) => passed),
    falsePositives: rateOver(clean, hasFindings),
    findingsPerCleanChange: mean([...taskMeans(clean, ({ findings }) => findings.length).values()]) ?? null,
    unfinished: attempts.filter(({ status }) => status !== "reviewed").length,
    usdPerReview: mean(attempts.map(({ costUsd }) => costUsd)) ?? null,
    medianMs: median(attempts.map(({ activeMs }) => activeMs)) ?? null,
  };
}

export function whyReviewFailed(attempt: ReviewAttempt): string {
  const { status, reason, findings, bugs } = attempt;
  if (status !== "reviewed") return `The review ${status === "failed" ? "failed" : "was skipped"}. ${reason}`;
  if (isBuggy(attempt)) return `It missed the bug at ${bugs.map(({ path, line }) => `${path}:${line}`).join(", ")}.`;
  return `It flagged a clean change: ${findings.map(({ title }) => title).join("; ")}`;
}
