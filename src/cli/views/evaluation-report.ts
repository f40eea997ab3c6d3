import type { Estimate } from "../../domain/estimate.js";
import type { Comparison, EvaluationReport, EvaluationSummary, FixReport } from "../../domain/evaluation-report.js";
import {
  comparisonHeadline,
  differencesTable,
  judgedTable,
  measuresTable,
  negativesTable,
  reviewsTable,
} from "../../domain/evaluation-tables.js";
import {
  estimateText,
  FAILURE_CAUSES,
  GROUPINGS,
  namesOf,
  rateLabels,
  ratesShown,
} from "../../domain/evaluation-words.js";
import { oneLine, plural, tail } from "../../domain/text.js";
import { dollars, printable, type Style } from "../terminal.js";
import { bulletSection } from "./review.js";
import { FORMATS, tableSection, tableView } from "./table.js";

const SHOWN_FAILURES = 15;
const BAR = 20;

const nameOf = ({ id, model, set, k }: EvaluationSummary): string =>
  printable(`${id} · ${model ?? "no model"} · ${set} · k = ${k}`);

export function evaluationsView(evaluations: readonly EvaluationSummary[], style: Style): string {
  if (evaluations.length === 0) return "No evaluations yet. Start one with `pullwright eval run`.";
  const rows = evaluations.map(({ id, createdAt, set, model, attempts, tasks, k, costUsd, passAt1 }) => [
    ...[id, createdAt.slice(0, 10), set, model ?? "–"],
    ...[`${attempts} of ${tasks * k}`, dollars(costUsd), estimateText(passAt1)],
  ]);
  return tableView({ head: ["EVALUATION", "STARTED", "SET", "MODEL", "ATTEMPTS", "COST", "PASS@1"], rows }, style);
}

export function reportView(report: EvaluationReport, style: Style): string {
  const { evaluation, fixes, reviews, negatives, notes } = report;
  const { tasks, attempts, costUsd } = evaluation;
  const size = `${plural(tasks, "task")}, ${plural(attempts, "attempt")}, ${dollars(costUsd)}`;
  return [
    `${style.bold(`Evaluation ${nameOf(evaluation)}`)}\n${size}. In brackets: 95% intervals, over tasks.`,
    ...(fixes ? fixSections(fixes, evaluation, style) : []),
    ...(reviews ? [tableSection("Reviews", reviewsTable(reviews, FORMATS), style)] : []),
    ...(negatives ? [tableSection("Negative cases", negativesTable(negatives), style)] : []),
    ...failuresSection(report, style),
    ...bulletSection("Notes", notes, style),
  ].join("\n\n");
}

/** From 0 to 100%: the interval, with the estimate in it. */
function barOf(estimate: Estimate | null): string {
  const [low = -1, value, high = -1] = [estimate?.low, estimate?.value, estimate?.high].map(
    (share) => share && Math.round(share * BAR),
  );
  const markAt = (at: number): string => (at === value ? "●" : at >= low && at <= high ? "━" : "·");
  return Array.from({ length: BAR + 1 }, (_, at) => markAt(at)).join("");
}

function fixSections(fixes: FixReport, { id, k }: EvaluationSummary, style: Style): string[] {
  const [labels, shown] = [rateLabels(k), ratesShown(k)];
  const rateRow = (label: string, rate: Estimate | null, meaning: string) => [
    label,
    estimateText(rate),
    barOf(rate),
    meaning,
  ];
  const rates = [
    ...shown.map((name) => rateRow(labels[name].label, fixes.rates[name], labels[name].meaning)),
    rateRow("Proof is right", fixes.provenAndPassed, "a proven change passes"),
  ];
  const groups = namesOf(GROUPINGS).flatMap((grouping) =>
    fixes.groups[grouping].map((group, index) => [
      index === 0 ? GROUPINGS[grouping] : "",
      group.name.length > 28 ? `…${tail(group.name, 27)}` : group.name,
      String(group.tasks),
      ...shown.map((name) => estimateText(group[name])),
    ]),
  );
  const causes = namesOf(FAILURE_CAUSES).map((cause) => [FAILURE_CAUSES[cause], String(fixes.causes[cause])]);
  return [
    tableSection("Fixes, graded by the hidden tests", { rows: rates }, style),
    tableSection(
      "By group",
      { head: ["", "", "Tasks", ...shown.map((name) => labels[name].label)], rows: groups },
      style,
    ),
    tableSection("The changes", measuresTable(fixes, FORMATS), style),
    fixes.judged.changes > 0
      ? tableSection("Judged for mergeability", judgedTable(fixes), style)
      : `Nobody has judged these changes yet: pullwright eval judge ${id}`,
    tableSection("Failed attempts, by cause", { rows: causes }, style),
  ];
}

function failuresSection({ tasks }: EvaluationReport, style: Style): string[] {
  const rows = tasks.flatMap(({ id, attempts }) =>
    attempts.flatMap(({ passed, runId, cause, why }) =>
      passed ? [] : [[runId, id, oneLine(`${cause ? `${FAILURE_CAUSES[cause]}: ` : ""}${why}`, 90)]],
    ),
  );
  if (rows.length === 0) return [];
  const more = rows.length > SHOWN_FAILURES ? `\n  And ${rows.length - SHOWN_FAILURES} more, which --json lists.` : "";
  return [
    tableSection("Failures", { head: ["Run", "Task", "Why"], rows: rows.slice(0, SHOWN_FAILURES) }, style) + more,
  ];
}

export function comparisonView(comparison: Comparison, style: Style): string {
  const { baseline, candidate, regressed, tasks, lost, notes } = comparison;
  const losses = lost.slice(0, SHOWN_FAILURES).map(({ id, title }) => oneLine(`${id}: ${title}`, 100));
  return [
    style.bold((regressed ? style.red : style.green)(`${comparisonHeadline(comparison)}.`)),
    `Baseline   ${nameOf(baseline)}\nCandidate  ${nameOf(candidate)}`,
    tableSection(`On ${plural(tasks, "shared task")}`, differencesTable(comparison, FORMATS), style),
    ...bulletSection(`Passed less often (${lost.length})`, losses, style),
    ...bulletSection("Notes", notes, style),
  ].join("\n\n");
}
