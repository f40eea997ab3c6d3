import type { RunChange } from "../app/runs/run-change.js";
import type { RunRecord } from "../app/runs/run-record.js";
import type { GlobalOptions } from "./invocation.js";
import { print, printable, printJson, styleFor } from "./terminal.js";
import { detailView, outcomeView, type RunHeading } from "./views/run.js";

// What `run` and `runs` print is the same whether the run is here or on a server.

export function introduce(run: RunHeading, created: boolean): void {
  process.stderr.write(`${created ? `Run ${run.id}: ${printable(run.ticket.title)}` : introduceKnown(run)}\n`);
}

function introduceKnown({ id, status, finalStatus }: RunHeading): string {
  if (status === "active" || finalStatus === "blocked") return `Resuming run ${id}`;
  return `This ticket already has run ${id}. To start anew, add --again.`;
}

/** Also sets the exit code. */
export function printOutcome(record: RunRecord, { json, server }: GlobalOptions): void {
  if (json) printJson(record);
  else print(`\n${outcomeView(record, styleFor(process.stdout), server)}`);
  process.exitCode = record.finalStatus === "ready_for_review" ? 0 : 1;
}

export function printRecord(record: RunRecord, { json, server }: GlobalOptions): void {
  if (json) printJson(record);
  else print(detailView(record, styleFor(process.stdout), server));
}

export function printChange(runId: string, change: RunChange, { json }: GlobalOptions): void {
  if (json) printJson({ runId, ...change });
  else if (change.diff === "") process.stderr.write(`Run ${runId} has changed nothing.\n`);
  else process.stdout.write(process.stdout.isTTY ? colouredDiff(change.diff) : change.diff);
}

export function colouredDiff(patch: string): string {
  const { green, red, cyan } = styleFor(process.stdout);
  return printable(patch).replace(/^\+.*/gm, green).replace(/^-.*/gm, red).replace(/^@@.*/gm, cyan);
}
