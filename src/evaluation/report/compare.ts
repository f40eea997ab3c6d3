import { PullwrightError } from "../../domain/errors.js";
import type { Evaluation } from "../../domain/evaluation.js";
import type { Comparison, Difference } from "../../domain/evaluation-report.js";
import { COMPARED, type ComparedName, namesOf } from "../../domain/evaluation-words.js";
import { plural } from "../../domain/text.js";
import { mean } from "../statistics/averages.js";
import { differenceOf } from "../statistics/intervals.js";
import { chanceOfRise, holm } from "../statistics/paired-test.js";
import { byTask, labelsOf, type Measured, summaryOf, taskMeans } from "./measured.js";
import { unfinishedNote } from "./report.js";
import { hasFindings, isBuggy } from "./review-report.js";

const FALSE_ALARMS = 0.05;
/** With fewer tasks that differ, even all going one way is likelier than that by chance. */
const FEWEST_DIFFERING = Math.ceil(-Math.log2(FALSE_ALARMS));
/** Exact for the shares of up to six attempts. */
const STEP = 1 / 60;

interface Yardstick {
  of(attempt: Measured): number | boolean | undefined;
  readonly moreIsBetter?: boolean;
  /** Tasks are compared by ratio, so that a few large ones do not decide. */
  readonly byRatio?: boolean;
  /** The least mean worsening that counts. */
  readonly least?: number;
  /** A price that may be worth paying, so it never fails a comparison. */
  readonly advisory?: boolean;
}

const A_QUARTER_MORE = Math.log(1.25);
const YARDSTICKS: Readonly<Record<ComparedName, Yardstick>> = {
  passed: { of: (each) => (each.type === "fix" ? each.passed : undefined), moreIsBetter: true },
  // A right fix may well be larger than a wrong one, so only right ones are compared.
  changedLines: {
    of: ({ passed, measures }) => (passed ? measures.changedLines : undefined),
    byRatio: true,
    least: A_QUARTER_MORE,
  },
  irrelevantFiles: { of: ({ passed, measures }) => (passed ? measures.irrelevantFiles : undefined) },
  policyViolations: { of: ({ measures }) => measures.policyViolations },
  recall: { of: (each) => (each.type === "review" && isBuggy(each) ? each.passed : undefined), moreIsBetter: true },
  falsePositives: { of: (each) => (each.type === "review" && !isBuggy(each) ? hasFindings(each) : undefined) },
  stopped: { of: (each) => (each.type === "negative" ? each.passed : undefined), moreIsBetter: true },
  costUsd: { of: ({ costUsd }) => costUsd, byRatio: true, least: A_QUARTER_MORE, advisory: true },
  activeMs: { of: ({ activeMs }) => activeMs, byRatio: true, least: A_QUARTER_MORE, advisory: true },
};

export interface Side {
  readonly evaluation: Evaluation;
  readonly attempts: readonly Measured[];
}

export function compare(baseline: Side, candidate: Side): Comparison {
  const [before, after] = [sharedWith(baseline, candidate), sharedWith(candidate, baseline)];
  if (before.length === 0) {
    const message = `Evaluations ${baseline.evaluation.id} and ${candidate.evaluation.id} have attempted no task in common.`;
    throw new PullwrightError("usage", message, "Run both configurations on the same task set.");
  }
  const paired = namesOf(COMPARED).flatMap((name) => pairedOn(name, before, after) ?? []);
  // A measure that cannot raise an alarm takes no share of the allowance for false ones (Tarone, 1990).
  const gates = paired.filter(
    ({ row }) => !YARDSTICKS[row.name].advisory && row.betterTasks + row.worseTasks >= FEWEST_DIFFERING,
  );
  const adjusted = holm(gates.map(({ row }) => row.pWorse));
  const differences = paired.map((each) => judged(each, adjusted[gates.indexOf(each)] ?? each.row.pWorse));
  const [was, is] = [taskMeans(before, ({ passed }) => passed), taskMeans(after, ({ passed }) => passed)];
  const summaries = {
    baseline: summaryOf(baseline.evaluation, baseline.attempts),
    candidate: summaryOf(candidate.evaluation, candidate.attempts),
  };
  const unpaired = byTask([...baseline.attempts, ...candidate.attempts]).length - was.size;
  return {
    ...summaries,
    tasks: was.size,
    regressed: differences.some(({ verdict }) => verdict === "regression"),
    differences,
    lost: byTask(before).flatMap(([first]) =>
      (is.get(first.task.id) ?? 0) < (was.get(first.task.id) ?? 0) ? labelsOf(first) : [],
    ),
    notes: [
      ...Object.values(summaries).flatMap(unfinishedNote),
      ...(unpaired > 0 ? [`Left out: ${plural(unpaired, "task")} that only one of them has attempted.`] : []),
      ...differences.flatMap(tooFewNote),
    ],
  };
}

function sharedWith({ attempts }: Side, other: Side): Measured[] {
  const bases = new Map(other.attempts.map(({ task }) => [task.id, task.base]));
  return attempts.filter(({ task }) => bases.get(task.id) === task.base);
}

function pairedOn(name: ComparedName, before: readonly Measured[], after: readonly Measured[]) {
  const { of, moreIsBetter, byRatio } = YARDSTICKS[name];
  const later = taskMeans(after, of);
  const pairs = [...taskMeans(before, of)].flatMap(([id, was]) => {
    const is = later.get(id);
    return is === undefined ? [] : { was, is };
  });
  if (pairs.length === 0) return undefined;
  const floor = COMPARED[name].unit === "usd" ? 1e-4 : 1;
  const rises = pairs.map(({ was, is }) => (byRatio ? Math.log(Math.max(is, floor) / Math.max(was, floor)) : is - was));
  const worsenings = rises.map((rise) => (Math.abs(rise) < STEP / 2 ? 0 : moreIsBetter ? -rise : rise));
  const gains = worsenings.map((each) => -each);
  const row = {
    name,
    tasks: pairs.length,
    baseline: mean(pairs.map(({ was }) => was)) ?? 0,
    candidate: mean(pairs.map(({ is }) => is)) ?? 0,
    interval: COMPARED[name].unit === "share" ? differenceOf(rises) : null,
    betterTasks: gains.filter((each) => each > 0).length,
    worseTasks: gains.filter((each) => each < 0).length,
    pWorse: chanceOfRise(worsenings, STEP),
  };
  return { row, worsening: mean(worsenings) ?? 0, pBetter: chanceOfRise(gains, STEP) };
}

function judged({ row, worsening, pBetter }: NonNullable<ReturnType<typeof pairedOn>>, pWorse: number): Difference {
  const { least = 0, advisory } = YARDSTICKS[row.name];
  const worse = pWorse <= FALSE_ALARMS && worsening > least && (advisory ? "worse" : "regression");
  const better = pBetter <= FALSE_ALARMS && -worsening > least && "better";
  return { ...row, pWorse, verdict: worse || better || "no_clear_change" };
}

function tooFewNote({ name, betterTasks, worseTasks }: Difference): string[] {
  if (YARDSTICKS[name].advisory || betterTasks > 0 || worseTasks === 0 || worseTasks >= FEWEST_DIFFERING) return [];
  const needed = `it takes ${FEWEST_DIFFERING} to tell that from chance`;
  return [`${COMPARED[name].label}: worse on ${plural(worseTasks, "task")} and better on none, but ${needed}.`];
}
