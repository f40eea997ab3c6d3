import type { Activity } from "../domain/agent-events.js";
import type { JournalEntry } from "../domain/journal.js";
import { progressAfter } from "../domain/progress.js";
import type { RunProgress } from "../domain/run.js";
import { oneLine, plural } from "../domain/text.js";
import { openStatusLine } from "./status-line.js";
import { dollars, duration, printable, type Style } from "./terminal.js";

export interface RunWatcher {
  onEntry(runId: string, entry: JournalEntry): void;
  onAnnouncement(runId: string, text: string): void;
  close(): void;
}

/** Shows a run's journal as it grows, with its stage, cost and time. */
export function watchRun(run: RunProgress, activeMs: number): RunWatcher {
  const startedAt = Date.now() - activeMs;
  let progress: RunProgress = run;
  const prefix = (): string =>
    `${duration(Date.now() - startedAt).padStart(5)} ${dollars(progress.costUsd).padStart(6)} ${progress.stage.padEnd(7)}`;
  const line = openStatusLine(prefix);
  const log = (text: string): void => line.log(`${line.style.dim(prefix())} ${text}`);

  return {
    onEntry(_, entry) {
      progress = progressAfter(progress, [entry]);
      const action = actionOf(entry);
      if (action !== undefined) line.show(action);
      const text = lineOf(entry, line.style);
      if (text !== undefined) log(text);
    },
    onAnnouncement(_, text) {
      line.show(text);
      log(line.style.dim(brief(text)));
    },
    close: line.close,
  };
}

const brief = (text: string): string => oneLine(printable(text), 110);

function actionOf(entry: JournalEntry): string | undefined {
  if (entry.type === "model_requested") return `waiting for ${entry.model}`;
  if (entry.type === "tool_started") return entry.name;
  return entry.type === "stage_entered" ? "" : undefined;
}

function lineOf(entry: JournalEntry, style: Style): string | undefined {
  switch (entry.type) {
    case "base_pinned":
      return `base is ${brief(entry.workspace.baseRef)} at ${entry.workspace.baseCommit.slice(0, 12)}`;
    case "warning_raised":
    case "egress_refused":
      return style.yellow(`warning: ${printable(entry.text)}`);
    case "tool_finished":
      return `${markOf(entry.activity, style)} ${entry.name} ${brief(entry.activity.target)}`;
    case "proof_recorded":
      return `${style.bold(entry.proof.verdict)}: ${brief(entry.proof.reason)}`;
    case "attempt_started":
      return `${style.bold(`attempt ${entry.attempt}`)}, from a clean start. ${brief(entry.reason)}`;
    case "attempt_restored":
      return `no attempt was proven, so the change of attempt ${entry.attempt} stands`;
    case "batch_submitted":
      return `waiting for the batch ${brief(entry.id)}`;
    case "review_scoped":
      return `${plural(entry.paths.length, "file")} to read, ${entry.leftOut.length} left out`;
    case "candidate_confirmed":
      return `${style.bold(entry.finding.evidence)}: ${brief(entry.finding.title)}`;
    case "candidate_dropped":
      return `${style.bold(entry.outcome)}: ${brief(entry.reason)}`;
    case "branch_pushed":
      return `pushed ${entry.branch.name}`;
    default:
      return undefined;
  }
}

export function markOf({ result }: Activity, style: Style): string {
  return { success: style.green("✓"), failed: style.red("✗"), blocked: style.yellow("!"), skipped: style.dim("-") }[
    result
  ];
}
