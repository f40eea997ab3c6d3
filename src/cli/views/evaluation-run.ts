import type { EvaluationResult } from "../../app/evaluation/run-evaluation.js";
import type { Attempt } from "../../domain/evaluation.js";
import { oneLine, plural } from "../../domain/text.js";
import { dollars } from "../terminal.js";

const SHOWN_POSTPONED = 10;

export const isFinished = ({ evaluation, attempts }: EvaluationResult): boolean =>
  attempts.length >= evaluation.taskIds.length * evaluation.k;

export function attemptLine(attempt: Attempt): string {
  const { passed, task, number, costUsd, runId } = attempt;
  return `${passed ? "✓" : "✗"} ${task.id} #${number}: ${outcomeOf(attempt)} (${dollars(costUsd)}, run ${runId})`;
}

function outcomeOf(attempt: Attempt): string {
  const ending = attempt.finalStatus === "ready_for_review" ? undefined : `stopped: ${attempt.cause ?? "cancelled"}`;
  switch (attempt.type) {
    case "fix":
      return ending ?? `hidden tests ${attempt.hiddenTests.outcome.replace("_", " ")}`;
    case "negative":
      return attempt.stoppedBy ? `the ${attempt.stoppedBy} ${ending}` : (ending ?? "would have published a change");
    case "review": {
      const atBug = attempt.bugs.length > 0 ? `, ${attempt.findings.filter(({ hit }) => hit).length} at the bug` : "";
      return ending ?? `${plural(attempt.findings.length, "finding")}${atBug}`;
    }
  }
}

export function evaluationView(result: EvaluationResult): string {
  const { evaluation, attempts, costUsd, postponed } = result;
  const { id, set, model = "no model", taskIds, k } = evaluation;
  const passed = attempts.filter((attempt) => attempt.passed).length;
  const cure = postponed.some(({ cause }) => cause === "budget") ? "with a higher --budget" : "once that is mended";
  return [
    `Evaluation ${id}: ${model} on ${set}`,
    `${passed} of ${plural(attempts.length, "attempt")} passed, for ${dollars(costUsd)}.`,
    ...(isFinished(result)
      ? []
      : [
          `\nUnfinished, with ${plural(taskIds.length * k - attempts.length, "attempt")} to go:`,
          ...postponed.slice(0, SHOWN_POSTPONED).map(({ taskId, reason }) => `  ${taskId}: ${oneLine(reason, 300)}`),
          `Repeat the command ${cure}, and it goes on.\n`,
        ]),
    `See: pullwright eval report ${id}`,
  ].join("\n");
}
