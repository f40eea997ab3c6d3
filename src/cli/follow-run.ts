import { setTimeout as sleep } from "node:timers/promises";
import { isWorkersRun } from "../app/fleet-mode.js";
import { driveRun } from "../app/runs/drive-run.js";
import { type RunRecord, runRecord } from "../app/runs/run-record.js";
import { watchUntilRest } from "../app/runs/watch-run.js";
import { reportStatus } from "../app/service/status-comment.js";
import { sendTraces } from "../app/telemetry/traces.js";
import { isErrorOfKind } from "../domain/errors.js";
import type { Run } from "../domain/run.js";
import { spendOf } from "../domain/spend.js";
import type { GlobalOptions, Invocation } from "./invocation.js";
import { printOutcome } from "./run-output.js";
import { watchRun } from "./run-progress.js";
import { printable } from "./terminal.js";

export interface DriveOptions extends GlobalOptions {
  readonly model?: string;
  readonly budget?: number;
}

/** Works on a run until it rests, then prints how it stands. */
export async function followRun(invocation: Invocation, run: Run, options: DriveOptions): Promise<RunRecord> {
  const record = await driveToRest(invocation, run, options);
  printOutcome(record, options);
  return record;
}

/** Shows live progress meanwhile. */
export async function driveToRest(
  { services, signal }: Invocation,
  run: Run,
  options: DriveOptions,
): Promise<RunRecord> {
  const observer = watchRun(run, spendOf(await services.store.journals.read(run.id)).activeMs);
  try {
    if (isWorkersRun(services, run)) {
      await watchUntilRest(services, run, observer, signal);
      return await runRecord(services, run.id);
    }
    const driving = { observer, signal, overrides: { model: options.model, budgetUsd: options.budget } };
    for (;;) {
      const advance = await driveRun(services, run.id, driving);
      // A run that waits and is still active waits for a provider's batch.
      const until = advance.kind === "wait" ? advance.until : undefined;
      if (!until || (await services.store.runs.get(run.id))?.status !== "active") break;
      await sleep(Math.max(0, until - Date.now()), undefined, { signal });
    }
  } finally {
    observer.close();
  }
  await reportStatus(services, run).catch(warnThat("The ticket's status comment is not up to date."));
  await sendTraces(services).catch(warnThat("The run's trace will be sent with the next."));
  return runRecord(services, run.id);
}

const warnThat = (consequence: string) => (error: unknown) => {
  if (!isErrorOfKind(error, "remote")) throw error;
  process.stderr.write(`warning: ${consequence} ${printable(error.message)}\n`);
};
