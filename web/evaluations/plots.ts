import type { EvaluationReport, FixReport } from "../../src/domain/evaluation-report.js";
import { shareText } from "../../src/domain/evaluation-words.js";
import { count, dollars } from "../core/format.js";
import type { PlotData } from "../plots/plot.js";
import { ticksUpTo } from "../plots/scale.js";

const BINS = 10;
const CURVES = [
  ["passAtK", "At least one passes", "main"],
  ["passHatK", "All pass", "warn"],
] as const;

export const curvePlot = ({ curve }: FixReport): PlotData => ({
  title: "Pass rates by number of attempts",
  axis: "Attempts",
  labels: curve.map(({ k }) => `k = ${k}`),
  shape: "line",
  format: shareText,
  series: CURVES.map(([rate, name, ink]) => ({ name, ink, values: curve.map((each) => each[rate]?.value ?? null) })),
});

export function costsPlot({ tasks }: EvaluationReport): PlotData {
  const attempts = tasks.flatMap((task) => (task.type === "fix" ? task.attempts : []));
  const most = attempts.reduce((dearest, { measures }) => Math.max(dearest, measures.costUsd ?? 0), 0);
  const tops = most > 0 ? ticksUpTo(most, BINS).slice(1) : [0];
  const binned = (passed: boolean): number[] => {
    const bins = attempts.flatMap((each) =>
      each.passed === passed ? tops.findIndex((top) => (each.measures.costUsd ?? 0) <= top * (1 + 1e-9)) : [],
    );
    return tops.map((_, index) => bins.filter((bin) => bin === index).length);
  };
  return {
    title: "Attempts by cost",
    axis: "Cost",
    labels: tops.map((top) => `≤ ${dollars(top)}`),
    shape: "bars",
    whole: true,
    format: count,
    series: [
      { name: "Passed", ink: "main", values: binned(true) },
      { name: "Failed", ink: "warn", values: binned(false) },
    ],
  };
}
