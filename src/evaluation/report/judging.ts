import type { Attempt, FixAttempt } from "../../domain/evaluation.js";
import type { FixReport, Judgement } from "../../domain/evaluation-report.js";
import type { Mergeability } from "../../domain/evaluation-words.js";
import { rateOf } from "../statistics/intervals.js";
import { lotOf } from "../statistics/lottery.js";
import { byTask, groupBy, taskMeans } from "./measured.js";

/** A change that a person would have been asked to merge. */
export const isDelivered = (attempt: Attempt): attempt is FixAttempt =>
  attempt.type === "fix" && attempt.finalStatus === "ready_for_review" && attempt.agent.files.length > 0;

/**
 * One delivered change for each task, in an order that the evaluation's id seeds. Everyone gets the same, and any
 * start of it is a fair sample.
 */
export function sampleOf(attempts: readonly Attempt[]): FixAttempt[] {
  const drawn = (items: readonly FixAttempt[], by: (attempt: FixAttempt) => unknown): FixAttempt[] =>
    items
      .map((attempt) => ({ attempt, lot: lotOf(attempt.evaluationId, attempt.task.id, by(attempt)) }))
      .sort((a, b) => a.lot - b.lot)
      .map(({ attempt }) => attempt);
  const chosen = byTask(attempts.filter(isDelivered)).flatMap((own) => drawn(own, ({ number }) => number).slice(0, 1));
  return drawn(chosen, () => "order");
}

/** Where people differ on a change, it counts by the share of them who would merge it. */
export function judgedOf(attempts: readonly FixAttempt[], judgements: readonly Judgement[]): FixReport["judged"] {
  const byRun = groupBy(judgements, ({ runId }) => runId);
  const given = (verdict: Mergeability, among = judgements) => among.filter((each) => each.verdict === verdict).length;
  const mergeability = ({ runId }: FixAttempt): number | undefined => {
    const own = byRun.get(runId);
    return own && given("merge", own) / own.length;
  };
  const rate = (among: readonly FixAttempt[]) => rateOf([...taskMeans(among, mergeability).values()]);
  return {
    changes: byRun.size,
    verdicts: { merge: given("merge"), edit: given("edit"), reject: given("reject") },
    mergeable: rate(attempts),
    mergeableIfPassed: rate(attempts.filter(({ passed }) => passed)),
  };
}
