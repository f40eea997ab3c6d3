import { basename, resolve } from "node:path";
import { NEGATIVE_SUITE, negativeTasks } from "../../app/evaluation/negative-suite.js";
import { type EvaluationResult, runEvaluation } from "../../app/evaluation/run-evaluation.js";
import { readTaskFile, replaceFile } from "../../app/evaluation/task-file.js";
import { absoluteLocation } from "../../app/repositories/origin.js";
import { PullwrightError } from "../../domain/errors.js";
import type { RunObserver } from "../../engine/held-run.js";
import { summaryOf } from "../../evaluation/report/measured.js";
import { predictionsOf } from "../../evaluation/swe-bench.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { downloadModel } from "../local-model.js";
import { withProgress } from "../task-progress.js";
import { print, printable, printJson } from "../terminal.js";
import { attemptLine, evaluationView, isFinished } from "../views/evaluation-run.js";

interface EvaluateOptions extends GlobalOptions {
  readonly model?: string;
  readonly k: number;
  readonly budget: number;
  readonly concurrency: number;
  readonly repo?: string;
  readonly predictions?: string;
  readonly again?: boolean;
}

export function evaluate(set: string, options: EvaluateOptions): Promise<void> {
  const { model, k, budget: budgetUsd, concurrency, repo, again = false } = options;
  return invoke(options, async (invocation) => {
    const { services, signal, user } = invocation;
    const file = set === NEGATIVE_SUITE ? undefined : resolve(set);
    if (options.predictions && resolve(options.predictions) === file)
      throw new PullwrightError("usage", "--predictions names the task set itself.", "Give it another file.");
    const given = file ? await readTaskFile(set) : await negativeTasks(services);
    const tasks = repo ? given.map((task) => ({ ...task, repo: absoluteLocation(repo) })) : given;
    const order = { set: basename(set), file, tasks, model, k, budgetUsd, concurrency, again, requestedBy: user };
    if (model) await downloadModel(invocation, model);
    const result = await withProgress(signal, (watching) => {
      const observer: RunObserver = {
        onAnnouncement: (runId, text) => watching.show(`run ${runId}: ${text}`),
        onEntry: (runId, entry) => entry.type === "tool_started" && watching.show(`run ${runId}: ${entry.name}`),
      };
      return runEvaluation(services, order, {
        ...watching,
        observer,
        onAttempt: (attempt) => watching.log(attemptLine(attempt)),
      });
    });
    if (options.predictions) await replaceFile(options.predictions, predictionsOf(result.evaluation, result.attempts));
    if (options.json) printJson(recordOf(result));
    else print(printable(evaluationView(result)));
    process.exitCode = isFinished(result) ? 0 : 1;
  });
}

function recordOf(result: EvaluationResult) {
  const { evaluation, attempts, costUsd, postponed } = result;
  return {
    evaluation: summaryOf(evaluation, attempts),
    passed: attempts.filter(({ passed }) => passed).length,
    costUsd,
    attempts: attempts.map(({ task, activeMs, endedAt, ...attempt }) => ({
      taskId: task.id,
      ...attempt,
      durationMs: activeMs,
      endedAt: new Date(endedAt).toISOString(),
      agent: undefined,
      person: undefined,
    })),
    postponed,
  };
}
