import type { FixReport, Judgement, Rates } from "../../domain/evaluation-report.js";
import { FAILURE_CAUSES, GROUPINGS, MEASURES, type MeasureName, namesOf } from "../../domain/evaluation-words.js";
import { mean, median, quantile, sum } from "../statistics/averages.js";
import { rateOf, shareOf } from "../statistics/intervals.js";
import { allPass, anyPasses } from "../statistics/pass-rates.js";
import { judgedOf } from "./judging.js";
import { byTask, groupBy, type Measured, rateOver, taskMeans } from "./measured.js";

type Fix = Measured<"fix">;

const isProven = ({ verdict, finalStatus }: Fix): boolean => verdict === "proven" && finalStatus === "ready_for_review";
const passesIn = (attempts: readonly Fix[]): number => attempts.filter(({ passed }) => passed).length;

const recordOf = <Name extends string, Value>(words: Readonly<Record<Name, unknown>>, of: (name: Name) => Value) =>
  Object.fromEntries(namesOf(words).map((name) => [name, of(name)])) as Record<Name, Value>;

export function fixReport(attempts: readonly Fix[], k: number, judgements: readonly Judgement[]): FixReport {
  const complete = byTask(attempts).flatMap((own) => (own.length >= k ? own : []));
  const passes = passesIn(attempts);
  return {
    rates: ratesOf(attempts, k),
    provenAndPassed: rateOver(attempts.filter(isProven), ({ passed }) => passed),
    curve: Array.from({ length: k }, (_, index) => {
      const { passAtK, passHatK } = ratesOf(complete, index + 1);
      return { k: index + 1, passAtK, passHatK };
    }),
    groups: recordOf(GROUPINGS, (label) =>
      [...groupBy(attempts, ({ task }) => task[label])]
        .map(([name, own]) => ({ name, tasks: byTask(own).length, ...ratesOf(own, k) }))
        .sort((a, b) => b.tasks - a.tasks || a.name.localeCompare(b.name)),
    ),
    measures: recordOf(MEASURES, (name) => spreadOf(attempts, name)),
    usdPerPass: passes === 0 ? null : sum(attempts.map(({ costUsd }) => costUsd)) / passes,
    causes: recordOf(FAILURE_CAUSES, (cause) => attempts.filter(({ failure }) => failure?.cause === cause).length),
    judged: judgedOf(attempts, judgements),
  };
}

/** A task with fewer than `k` attempts counts toward pass@1 alone. */
function ratesOf(attempts: readonly Fix[], k: number): Rates {
  const tasks = byTask(attempts).filter((own) => own.length >= k);
  return {
    passAt1: rateOver(attempts, ({ passed }) => passed),
    firstProven: shareOf(tasks, (own) => own.slice(0, k).find(isProven)?.passed ?? false),
    passAtK: rateOf(tasks.map((own) => anyPasses(own.length, passesIn(own), k))),
    passHatK: rateOf(tasks.map((own) => allPass(own.length, passesIn(own), k))),
  };
}

/** The person's figure is over the same attempts, so that the two can be compared. */
function spreadOf(attempts: readonly Fix[], name: MeasureName): FixReport["measures"][MeasureName] {
  const known = attempts.filter(({ measures }) => measures[name] !== undefined);
  const values = known.flatMap(({ measures }) => measures[name] ?? []);
  return {
    mean: mean([...taskMeans(known, ({ measures }) => measures[name]).values()]) ?? null,
    median: median(values) ?? null,
    p95: quantile(values, 0.95) ?? null,
    person: mean([...taskMeans(known, ({ personMeasures }) => personMeasures?.[name]).values()]) ?? null,
    sample: values.length,
  };
}
