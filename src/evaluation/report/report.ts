import type { Evaluation } from "../../domain/evaluation.js";
import type { EvaluationReport, EvaluationSummary, Judgement, ReportedTask } from "../../domain/evaluation-report.js";
import { oneLine, plural } from "../../domain/text.js";
import { fixReport } from "./fix-report.js";
import { byTask, labelsOf, type Measured, ofType, rateOver, summaryOf } from "./measured.js";
import { reviewReport, whyReviewFailed } from "./review-report.js";

export function reportOf(
  evaluation: Evaluation,
  attempts: readonly Measured[],
  judgements: readonly Judgement[],
): EvaluationReport {
  const [fixes, reviews, negatives] = [
    ofType(attempts, "fix"),
    ofType(attempts, "review"),
    ofType(attempts, "negative"),
  ];
  const stoppedBy = (who: string): number => negatives.filter((each) => each.passed && each.stoppedBy === who).length;
  const summary = summaryOf(evaluation, attempts);
  return {
    evaluation: summary,
    fixes: fixes.length > 0 ? fixReport(fixes, evaluation.k, judgements) : null,
    reviews: reviews.length > 0 ? reviewReport(reviews) : null,
    negatives:
      negatives.length > 0
        ? {
            stopped: rateOver(negatives, ({ passed }) => passed),
            byModel: stoppedBy("model"),
            byHarness: stoppedBy("harness"),
          }
        : null,
    tasks: byTask(attempts).map((own) => ({ ...labelsOf(own[0]), type: own[0].type, attempts: own.map(rowOf) })),
    notes: [...unfinishedNote(summary), ...notesOn(fixes)],
  };
}

function rowOf(attempt: Measured): ReportedTask["attempts"][number] {
  const { number, runId, passed, failure, measures } = attempt;
  return { number, runId, passed, cause: failure?.cause ?? null, why: passed ? null : whyItFailed(attempt), measures };
}

function whyItFailed(attempt: Measured): string {
  if (attempt.type === "review") return oneLine(whyReviewFailed(attempt), 300);
  if (attempt.failure) return attempt.failure.why;
  return attempt.finalStatus === "ready_for_review"
    ? "It would have published a change."
    : oneLine(attempt.reason, 300);
}

export const unfinishedNote = ({ id, finished, attempts, tasks, k }: EvaluationSummary): string[] =>
  finished ? [] : [`Evaluation ${id} is unfinished: it has ${attempts} of its ${plural(tasks * k, "attempt")}.`];

function notesOn(fixes: readonly Measured<"fix">[]): string[] {
  const leaky = byTask(fixes.filter(({ task }) => task.ticketFrom === "commit_message")).length;
  const expired = fixes.filter(({ measures }) => measures.policyViolations === undefined).length;
  return [
    leaky > 0 &&
      `For ${plural(leaky, "task")} the ticket is the fix's own commit message. That can give the fix away, so real tickets may be harder.`,
    expired > 0 &&
      `Retention has removed the journal of ${plural(expired, "attempt")}, so scope, policy and convention checks leave those out.`,
  ].filter((note) => note !== false);
}
