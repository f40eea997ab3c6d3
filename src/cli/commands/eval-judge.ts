import { findEvaluation } from "../../app/evaluation/evaluations.js";
import { judge, sampleFor } from "../../app/evaluation/judging.js";
import { PullwrightError } from "../../domain/errors.js";
import type { Judgement, SampledChange } from "../../domain/evaluation-report.js";
import { MERGEABILITY, type Mergeability, namesOf } from "../../domain/evaluation-words.js";
import { exposeInvisible } from "../../domain/invisible.js";
import { clipMiddle } from "../../domain/text.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { print, printable, printJson, type Style, styleFor } from "../terminal.js";
import { tableView } from "../views/table.js";

interface JudgeOptions extends GlobalOptions {
  readonly limit: number;
  readonly run?: string;
  readonly verdict?: Mergeability;
  readonly reason?: string;
}

type Keep = (runId: string, verdict: Mergeability, reason?: string) => Promise<Judgement>;

export function judgeSample(id: string | undefined, options: JudgeOptions): Promise<void> {
  return invoke(options, async ({ services, user: by }) => {
    const found = await findEvaluation(services, id);
    const keep: Keep = (runId, verdict, reason) => judge(services, found, { runId, by, verdict, reason });
    if ((options.run ?? options.verdict ?? options.reason) !== undefined) return judgeOne(options, keep);

    const changes = await sampleFor(services, found, by, options.limit);
    if (options.json) return printJson({ changes });
    if (changes.length === 0) return print("This evaluation delivered no change, so there is none to judge.");
    if (!(process.stdin.isTTY && process.stdout.isTTY)) return print(sampleView(found.evaluation.id, changes));
    await askAbout(changes, keep);
    print(`Your verdicts are stored: pullwright eval report ${found.evaluation.id}`);
  });
}

async function judgeOne({ run, verdict, reason, json }: JudgeOptions, keep: Keep): Promise<void> {
  if (run === undefined || !verdict) {
    throw new PullwrightError("usage", "A verdict needs both --run and --verdict.", "Without either, you are asked.");
  }
  const judgement = await keep(run, verdict, reason);
  if (json) printJson(judgement);
  else print(`Stored for run ${judgement.runId}: ${MERGEABILITY[verdict]}.`);
}

function sampleView(id: string, changes: readonly SampledChange[]): string {
  const rows = changes.map(({ runId, own, task }) => [runId, own?.verdict ?? "–", task.title]);
  const table = tableView({ head: ["RUN", "YOUR VERDICT", "TICKET"], rows }, styleFor(process.stdout));
  return `${table}\n\npullwright runs diff RUN\npullwright eval judge ${id} --run RUN --verdict merge|edit|reject`;
}

async function askAbout(changes: readonly SampledChange[], keep: Keep): Promise<void> {
  const prompts = await import("@clack/prompts");
  const options = [...namesOf(MERGEABILITY), "skip" as const].map((value) => {
    return { value, label: value === "skip" ? "Skip" : MERGEABILITY[value] };
  });
  for (const [index, change] of changes.entries()) {
    if (change.own) continue;
    print(changeView(change, styleFor(process.stdout)));
    const message = `Would you merge it? (${index + 1} of ${changes.length})`;
    const verdict = await prompts.select<Mergeability | "skip">({ message, options, initialValue: "skip" });
    if (prompts.isCancel(verdict)) return;
    if (verdict === "skip") continue;
    const reason = verdict === "merge" ? "" : await prompts.text({ message: "Why? (optional)" });
    await keep(change.runId, verdict, typeof reason === "string" ? reason : undefined);
    if (prompts.isCancel(reason)) return;
  }
}

function changeView({ task, ticket, diff }: SampledChange, style: Style): string {
  const painted = printable(exposeInvisible(diff))
    .split("\n")
    .map((line) => (line.startsWith("+") ? style.green(line) : line.startsWith("-") ? style.red(line) : line));
  const parts = [style.bold(printable(task.title)), printable(clipMiddle(ticket, 4000)), painted.join("\n")];
  return `\n${parts.filter(Boolean).join("\n\n")}`;
}
