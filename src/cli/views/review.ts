import type { RunRecord } from "../../app/runs/run-record.js";
import type { Expectation, Finding, LeftOut, Review, Severity } from "../../domain/review.js";
import { oneLine, plural } from "../../domain/text.js";
import { dollars, duration, indent, printable, type Style } from "../terminal.js";

const COLOURS: Readonly<Record<Severity, keyof Style>> = {
  critical: "red",
  high: "red",
  medium: "yellow",
  low: "cyan",
};
const EVIDENCE: Readonly<Record<Finding["evidence"], string>> = {
  reproduced: "reproduced by a test",
  deterministic: "found with no model",
  reasoned: "not reproduced",
};
const LEFT_OUT: Readonly<Record<LeftOut["reason"], string>> = {
  budget: "Beyond the budget",
  documentation: "Documentation",
  lockfile: "Lockfiles",
  generated: "Generated",
  binary: "Binary",
};
const LABEL_WIDTH = 10;
const TEXT_WIDTH = 96;
const NAMED_PATHS = 8;

/** Breaks long lines between words, and keeps the lines and indentation that the text has. */
function wrap(text: string, width: number): string {
  const long = new RegExp(`(?![^\\n]{1,${width}}$)([^\\n]{1,${width}}) `, "gm");
  return printable(text).replace(long, "$1\n");
}

export const bulletSection = (title: string, items: readonly string[], style: Style): string[] =>
  items.length === 0
    ? []
    : [[style.bold(title), ...items.map((item) => `  - ${indent(wrap(item, TEXT_WIDTH), 4).trim()}`)].join("\n")];

function pathList(paths: readonly string[]): string {
  const more = paths.length > NAMED_PATHS ? ` and ${paths.length - NAMED_PATHS} more` : "";
  return paths.slice(0, NAMED_PATHS).join(", ") + more;
}

export function reviewView(record: RunRecord, review: Review, style: Style): string {
  const { status, summary, findings, earlier, proof, split, leftOut } = review;
  const open = earlier.filter(({ state }) => state === "open").length;
  const count =
    open > 0 ? `${plural(findings.length, "new finding")}, ${open} still open` : plural(findings.length, "finding");
  const headline = {
    reviewed: findings.length + open > 0 ? style.yellow(`${count}:`) : style.green("No findings:"),
    skipped: style.cyan("Skipped:"),
    failed: style.red("Review failed:"),
  }[status];
  const unread = Object.entries(LEFT_OUT).flatMap(([reason, label]) => {
    const paths = leftOut.flatMap((file) => (file.reason === reason ? file.path : []));
    return paths.length > 0 ? `${label}: ${pathList(paths)}` : [];
  });
  const cost = `${dollars(record.costUsd)}${record.costEstimated ? " (estimated)" : ""}`;
  const range = `${review.base.slice(0, 12)}..${review.head.slice(0, 12)}`;
  const facts = [
    ["Proof", proof && `${proof.verdict}: ${oneLine(proof.reason, 300)}`],
    ["Commits", review.base && (review.since ? `${range}, since ${review.since.slice(0, 12)}` : range)],
    ["Run", `${record.runId} · ${cost} · ${duration(record.durationMs)}`],
    ["Blocked", record.finalStatus === "blocked" && status !== "failed" && record.reason],
    ["Retry", record.finalStatus === "blocked" && `pullwright runs resume ${record.runId}`],
  ] as const;
  return [
    `${style.bold(headline)} ${printable(record.task.title)}`,
    indent(wrap(summary, TEXT_WIDTH)),
    ...findings.map((finding) => findingView(finding, style)),
    ...bulletSection(
      "Earlier findings",
      earlier.map(({ finding, state, reason }) => `${state}: ${finding.title}. ${reason}`),
      style,
    ),
    ...bulletSection("Risks", review.risks, style),
    ...bulletSection(
      "Too large: it could be split into",
      split.map(({ title, paths }) => `${title}: ${pathList(paths)}`),
      style,
    ),
    ...bulletSection("Not read", unread, style),
    ...bulletSection("Limits", review.notes, style),
    facts
      .flatMap(([name, value]) => (value ? labelled(name, wrap(value, TEXT_WIDTH - LABEL_WIDTH), style) : []))
      .join("\n"),
  ].join("\n\n");
}

const labelled = (name: string, text: string, style: Style): string =>
  style.dim(name.padEnd(LABEL_WIDTH)) + indent(text, LABEL_WIDTH).slice(LABEL_WIDTH);

function sourceOf({ source, path, line, quote }: Expectation): string {
  const place = path === undefined ? `The ${source}` : line === undefined ? `${path} on base` : `${path}:${line}`;
  return `${place}: "${oneLine(quote, 300)}"`;
}

function findingView(finding: Finding, style: Style): string {
  const { path, line, severity, category, evidence, snippet, expectation, test, suggestion } = finding;
  const paint = style[COLOURS[severity]];
  const tags = [category.replace("_", " "), EVIDENCE[evidence], finding.advisory ? "advisory" : "blocking"];
  const prose = (text: string) => wrap(text, TEXT_WIDTH - LABEL_WIDTH);
  const quoted = (text: string, mark = style.dim("│")) => printable(text).trimEnd().replace(/^/gm, `${mark} `);
  const onBase = test?.onBase === "passed" ? "passes on base" : "tests code that base lacks";
  const lines =
    suggestion &&
    (suggestion.endLine > suggestion.line
      ? `lines ${suggestion.line}-${suggestion.endLine}`
      : `line ${suggestion.line}`);
  const rows = [
    ["Code", snippet && quoted(snippet)],
    ["Problem", prose(finding.problem)],
    ["Impact", prose(finding.impact)],
    ["Expected", expectation && prose(sourceOf(expectation))],
    ["Check", prose(finding.howToCheck)],
    [
      "Test",
      test &&
        `${prose(`${test.path} fails on head and ${onBase}: ${oneLine(test.failure, 200)}`)}\n${quoted(test.content)}`,
    ],
    [
      "Fix",
      suggestion &&
        `${suggestion.tested ? "Tested" : "Not tested"}. ${suggestion.replacement ? `Replace ${lines} with:\n${quoted(suggestion.replacement, style.green("+"))}` : `Delete ${lines}.`}`,
    ],
  ] as const;
  return [
    `${style.bold(paint(severity))}  ${style.bold(printable(finding.title))}`,
    `  ${style.cyan(printable(`${path}:${line}`))}  ${style.dim(tags.join(" · "))}`,
    ...rows.flatMap(([name, text]) => (text ? indent(labelled(name, text, style)) : [])),
  ].join("\n");
}
