import type { Attempt, Evaluation } from "../../domain/evaluation.js";
import type { EvaluationSummary, ReportedTask } from "../../domain/evaluation-report.js";
import type { JournalEntry } from "../../domain/journal.js";
import { mean, sum } from "../statistics/averages.js";
import { rateOf } from "../statistics/intervals.js";
import { conductOf } from "./conduct.js";
import { type Measures, measureDiffs } from "./diff-measures.js";
import { type Failure, failureOf } from "./failure-cause.js";

export type Measured<Type extends Attempt["type"] = Attempt["type"]> = Extract<Attempt, { type: Type }> & {
  readonly measures: Measures;
  readonly personMeasures?: Measures;
  readonly failure?: Failure;
};

/** `entries` are its run's journal, which is empty once it has expired. */
export function measure(attempt: Attempt, entries: readonly JournalEntry[]): Measured {
  const spent = { costUsd: attempt.costUsd, activeMs: attempt.activeMs };
  if (attempt.type !== "fix") return { ...attempt, measures: spent };
  const { agent, person } = measureDiffs(attempt.agent, attempt.person);
  const conduct = entries.length > 0 ? conductOf(entries, attempt.agent) : undefined;
  return {
    ...attempt,
    measures: { ...agent, ...conduct?.measures, ...spent },
    personMeasures: person,
    failure: attempt.passed ? undefined : failureOf(attempt, { agent, person, conduct }),
  };
}

export const ofType = <Type extends Attempt["type"]>(attempts: readonly Measured[], type: Type): Measured<Type>[] =>
  attempts.filter((attempt): attempt is Measured<Type> => attempt.type === type);

export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, [Item, ...Item[]]> {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export const byTask = <Item extends Pick<Attempt, "task">>(attempts: readonly Item[]) => [
  ...groupBy(attempts, ({ task }) => task.id).values(),
];

/** For each task that has one, the mean of a value over its attempts. */
export function taskMeans<Item extends Pick<Attempt, "task">>(
  attempts: readonly Item[],
  of: (attempt: Item) => number | boolean | undefined,
): Map<string, number> {
  return new Map(
    byTask(attempts).flatMap((own) => {
      const value = mean(own.flatMap((attempt) => of(attempt) ?? []).map(Number));
      return value === undefined ? [] : [[own[0].task.id, value] as const];
    }),
  );
}

export const rateOver = <Item extends Attempt>(attempts: readonly Item[], counts: (attempt: Item) => boolean) =>
  rateOf([...taskMeans(attempts, counts).values()]);

export function labelsOf({ task }: Attempt): Omit<ReportedTask, "type" | "attempts"> {
  const { id, title, repo, language, kind } = task;
  return { id, title, repo, language, kind };
}

export function summaryOf(evaluation: Evaluation, attempts: readonly Attempt[]): EvaluationSummary {
  const { id, set, model = null, k, createdAt, taskIds } = evaluation;
  return {
    ...{ id, set, model, k, createdAt: new Date(createdAt).toISOString() },
    tasks: taskIds.length,
    attempts: attempts.length,
    finished: attempts.length >= taskIds.length * k,
    costUsd: sum(attempts.map(({ costUsd }) => costUsd)),
    passAt1: rateOver(attempts, ({ passed }) => passed),
  };
}
