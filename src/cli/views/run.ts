import type { RunRecord } from "../../app/runs/run-record.js";
import type { FinalStatus, Run } from "../../domain/run.js";
import { oneLine } from "../../domain/text.js";
import { markOf } from "../run-progress.js";
import { dollars, duration, indent, localTime, printable, type Style } from "../terminal.js";
import { proofView } from "./proof.js";
import { bulletSection, reviewView } from "./review.js";
import { rankedFilesView, relatedView } from "./working-set.js";

export interface RunHeading extends Pick<Run, "id" | "status" | "finalStatus"> {
  readonly kind?: Run["kind"];
  readonly ticket: { readonly title: string };
}

const ENDINGS: Readonly<Record<FinalStatus, string>> = {
  ready_for_review: "Ready for review",
  needs_human: "Handed back",
  blocked: "Blocked",
  abandoned: "Stopped",
};

const REVIEW_ENDINGS: Readonly<Partial<Record<FinalStatus, string>>> = {
  ready_for_review: "Reviewed",
  blocked: "Review failed",
  abandoned: "Review cancelled",
};

function standing(run: Pick<RunHeading, "kind" | "status"> & { finalStatus?: FinalStatus | null }): string {
  const { kind, status, finalStatus } = run;
  if (kind === "review") return (finalStatus && REVIEW_ENDINGS[finalStatus]) ?? "Reviewing";
  if (status === "waiting") return "Waiting for approval";
  if (status === "deferred") return "Waiting for a run";
  return finalStatus ? ENDINGS[finalStatus] : "Unfinished";
}

/** How a run ended, and what to do next. */
export function outcomeView(record: RunRecord, style: Style, server?: string): string {
  const { runId, finalStatus, pullRequest, proof, handBack, review } = record;
  if (review && finalStatus && finalStatus !== "abandoned") return reviewView(record, review, style);
  const ready = finalStatus === "ready_for_review";
  const unproven = ready && proof?.verdict !== "proven" ? " (unproven)" : "";
  const paint = ready && !unproven ? style.green : style.yellow;
  const cost = `${dollars(record.costUsd)}${record.costEstimated ? " (estimated)" : ""}`;
  const facts: [string, string | undefined][] = [
    ["Run", `${runId} · ${cost} · ${duration(record.durationMs)}`],
    ["Repository", record.repo],
    ["Branch", pullRequest ? `${pullRequest.branch} (from ${pullRequest.base})` : undefined],
    ["Description", pullRequest?.descriptionFile],
    ["Review at", pullRequest?.url],
  ];
  return [
    `${style.bold(paint(`${standing(record)}${unproven}:`))} ${printable(pullRequest?.title ?? record.task.title)}`,
    ...(record.reason && record.reason !== proof?.reason ? [indent(printable(record.reason))] : []),
    ...bulletSection("Tried", handBack?.tried ?? [], style),
    ...bulletSection("Open questions", handBack?.questions ?? [], style),
    ...(proof && record.stage !== "work" ? [proofView(proof, style)] : []),
    facts.flatMap(([name, value]) => (value ? `${style.dim(name.padEnd(12))}${printable(value)}` : [])).join("\n"),
    nextSteps(record)
      .map(
        ([command, purpose]) =>
          `${`pullwright runs ${server ? onServer(command, server) : command}`.padEnd(44)}  ${style.dim(purpose)}`,
      )
      .join("\n"),
  ].join("\n\n");
}

function onServer(command: string, server: string): string {
  const whole = `${command} --server ${printable(server)}`;
  return command.startsWith("apply ") ? `${whole.replace("apply", "diff")} | git apply` : whole;
}

function nextSteps({ runId, status, finalStatus, activity, handBack }: RunRecord): [string, string][] {
  const changed = activity.some(({ kind }) => kind === "edit" || kind === "command");
  const diff: [string, string][] = changed || finalStatus === "abandoned" ? [[`diff ${runId}`, "see the change"]] : [];
  const revise = (purpose: string): [string, string] => [`revise ${runId} "TEXT"`, purpose];
  if (status === "waiting") return [...diff, [`approve ${runId}`, "let it go on"], revise("tell it otherwise")];
  switch (finalStatus) {
    case "ready_for_review":
      return [...diff, [`apply ${runId}`, "take it into the working tree"], revise("ask for more")];
    case "needs_human":
      return handBack?.cause === "budget"
        ? [...diff, [`resume ${runId}`, "go on, with a higher --budget or setting"]]
        : [...diff, revise("answer, and let it go on")];
    case "abandoned":
      return diff;
    default:
      return [...diff, [`resume ${runId}`, "go on"]];
  }
}

/** The outcome, after everything that led to it. */
export function detailView(record: RunRecord, style: Style, server?: string): string {
  const activity = record.activity.map(
    (item) => `  ${markOf(item, style)} ${item.kind.padEnd(8)}${oneLine(printable(item.target), 100)}`,
  );
  const { workingSet, related } = record;
  return [
    ...(workingSet.length > 0 ? [`${style.bold("Working set")}\n${rankedFilesView(workingSet, style)}`] : []),
    ...(related.length > 0 ? [`${style.bold("Related")}\n${relatedView(related, style)}`] : []),
    ...(activity.length > 0 ? [`${style.bold("Activity")}\n${activity.join("\n")}`] : []),
    ...bulletSection("Warnings", record.warnings, style),
    ...bulletSection("Risks", record.risks, style),
    outcomeView(record, style, server),
  ].join("\n\n");
}

export function listView(runs: readonly (RunHeading & Pick<Run, "costUsd" | "createdAt">)[], style: Style): string {
  if (runs.length === 0) return "No runs yet. Start one with `pullwright run TICKET`, or try `pullwright demo`.";
  const idWidth = Math.max(...runs.map(({ id }) => id.length), 10) + 2;
  const row = (id: string, state: string, cost: string, started: string, ticket: string): string =>
    `${id.padEnd(idWidth)}${state.padEnd(21)}${cost.padStart(7)}  ${started.padEnd(18)}${ticket}`;
  return [
    style.dim(row("RUN", "STATE", "COST", "STARTED", "TICKET")),
    ...runs.map((run) =>
      row(
        run.id,
        standing(run),
        dollars(run.costUsd),
        localTime(run.createdAt),
        oneLine(printable(run.ticket.title), 60),
      ),
    ),
  ].join("\n");
}
