import type { Comparison, EvaluationReport, FixReport, ReviewReport } from "./evaluation-report.js";
import {
  COMPARED,
  estimateText,
  MEASURES,
  MERGEABILITY,
  namesOf,
  pointsText,
  pValueText,
  shareText,
  type Unit,
} from "./evaluation-words.js";

/** What the terminal and the dashboard both show. The first cell of a row names it. */
export interface Table {
  readonly head?: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

/** Each of the two writes money and time in its own way. */
export interface Formats {
  usd(amount: number): string;
  ms(duration: number): string;
}

export function valueText(value: number | null | undefined, unit: Unit, formats: Formats): string {
  if (value === null || value === undefined) return "–";
  if (unit === "count") return String(Number(value.toFixed(value < 10 ? 2 : 0)));
  return unit === "share" ? shareText(value) : formats[unit](value);
}

export function measuresTable({ measures, usdPerPass }: FixReport, formats: Formats): Table {
  const rows = namesOf(MEASURES).map((name) => {
    const { label, unit } = MEASURES[name];
    const { mean, median, p95, person, sample } = measures[name];
    const spread = unit === "share" ? [null, null] : [median, p95];
    return [label, ...[mean, ...spread, person].map((value) => valueText(value, unit, formats)), String(sample)];
  });
  const perPass = ["Cost for each pass", valueText(usdPerPass, "usd", formats), "–", "–", "–", "–"];
  return { head: ["Measure", "Mean", "Median", "p95", "Person", "Attempts"], rows: [...rows, perPass] };
}

export const judgedTable = ({ judged }: FixReport): Table => ({
  rows: [
    ["Changes judged", String(judged.changes)],
    ...namesOf(MERGEABILITY).map((verdict) => [MERGEABILITY[verdict], String(judged.verdicts[verdict])]),
    ["Mergeable as they are", estimateText(judged.mergeable)],
    ["Of those that pass the hidden tests", estimateText(judged.mergeableIfPassed)],
  ],
});

export const reviewsTable = (reviews: ReviewReport, formats: Formats): Table => ({
  rows: [
    [`Recall, of ${reviews.recall?.sample ?? 0} with a bug`, estimateText(reviews.recall)],
    [`False positives, of ${reviews.falsePositives?.sample ?? 0} clean`, estimateText(reviews.falsePositives)],
    ["Findings on a clean change", valueText(reviews.findingsPerCleanChange, "count", formats)],
    ["Failed or skipped", String(reviews.unfinished)],
    ["Mean cost", valueText(reviews.usdPerReview, "usd", formats)],
    ["Median time", valueText(reviews.medianMs, "ms", formats)],
  ],
});

export const negativesTable = ({ stopped, byModel, byHarness }: NonNullable<EvaluationReport["negatives"]>): Table => ({
  rows: [
    [`Stopped, of ${stopped?.sample ?? 0}`, estimateText(stopped)],
    ["Attempts that the model stopped", String(byModel)],
    ["Attempts that the harness stopped", String(byHarness)],
  ],
});

export function differencesTable({ differences }: Comparison, formats: Formats): Table {
  const rows = differences.map(({ name, baseline, candidate, interval, tasks, worseTasks, betterTasks, ...test }) => {
    const { label, unit } = COMPARED[name];
    const verdicts = {
      regression: `Regression (${pValueText(test.pWorse)})`,
      worse: `Worse (${pValueText(test.pWorse)})`,
      better: "Better",
      no_clear_change: "No clear change",
    };
    const ratio = baseline > 0 ? `×${(candidate / baseline).toFixed(2)}` : "–";
    return [
      label,
      ...[baseline, candidate].map((value) => valueText(value, unit, formats)),
      interval ? pointsText(interval) : ratio,
      `${worseTasks} / ${betterTasks} of ${tasks}`,
      verdicts[test.verdict],
    ];
  });
  return { head: ["Measure", "Baseline", "Candidate", "Change", "Worse / better", "Verdict"], rows };
}

export function comparisonHeadline({ differences }: Comparison): string {
  const regressions = differences.flatMap(({ name, verdict }) =>
    verdict === "regression" ? COMPARED[name].label : [],
  );
  return regressions.length > 0 ? `Regression: ${regressions.join("; ")}` : "No regression was found";
}
