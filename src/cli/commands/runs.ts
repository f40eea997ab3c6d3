import { isWorkersRun } from "../../app/fleet-mode.js";
import { findRun } from "../../app/runs/find-run.js";
import { applyChange, changeOf } from "../../app/runs/run-change.js";
import { runRecord } from "../../app/runs/run-record.js";
import { approveRun, cancelRun, retryRun, reviseRun } from "../../app/runs/steer-run.js";
import type { Services } from "../../app/services.js";
import { PullwrightError } from "../../domain/errors.js";
import type { Run } from "../../domain/run.js";
import { plural } from "../../domain/text.js";
import { type DriveOptions, followRun } from "../follow-run.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { printChange, printRecord } from "../run-output.js";
import { print, printable, printJson, styleFor } from "../terminal.js";
import { listView } from "../views/run.js";

export function list(options: GlobalOptions & { readonly limit: number }): Promise<void> {
  return invoke(options, async ({ services }) => {
    const runs = await services.store.runs.list({ limit: options.limit });
    if (options.json) printJson(await Promise.all(runs.map(({ id }) => runRecord(services, id))));
    else print(listView(runs, styleFor(process.stdout)));
  });
}

export function show(id: string, options: GlobalOptions): Promise<void> {
  return invoke(options, async ({ services }) => {
    printRecord(await runRecord(services, id), options);
  });
}

export function diff(id: string, options: GlobalOptions): Promise<void> {
  return invoke(options, async ({ services }) => {
    const run = await findRun(services, id);
    printChange(run.id, await changeOf(services, run), options);
  });
}

export function apply(id: string, options: GlobalOptions): Promise<void> {
  return invoke(options, async ({ services }) => {
    const run = await findRun(services, id);
    const files = await applyChange(services, run);
    if (run.finalStatus !== "ready_for_review") process.stderr.write("warning: This change has not passed a proof.\n");
    if (options.json) return printJson({ runId: run.id, files });
    if (files.length === 0) return print(`${printable(run.request.repo)} has this change already.`);
    print(`Changed ${plural(files.length, "file")} in ${printable(run.request.repo)}, without staging or committing:`);
    for (const { path } of files) print(`  ${printable(path)}`);
  });
}

function steer(
  id: string,
  options: DriveOptions,
  send: (services: Services, run: Run, by: string, budgetUsd?: number) => Promise<void>,
): Promise<void> {
  return invoke(options, async (invocation) => {
    const run = await findRun(invocation.services, id);
    const isWorkers = isWorkersRun(invocation.services, run);
    if (isWorkers && (options.model || (options.budget && send !== retryRun))) {
      const cure = "Leave out --model. Only `runs resume` can give it a new --budget.";
      throw new PullwrightError("usage", `The fleet's workers drive run ${run.id}, with their own settings.`, cure);
    }
    await send(invocation.services, run, invocation.user, isWorkers ? options.budget : undefined);
    await followRun(invocation, run, options);
  });
}

export const resume = (id: string, options: DriveOptions): Promise<void> => steer(id, options, retryRun);
export const approve = (id: string, options: DriveOptions): Promise<void> =>
  steer(id, options, (services, run, by) => approveRun(services, run, by));

export function revise(id: string, text: string, options: DriveOptions): Promise<void> {
  return steer(id, options, (services, run, by) => reviseRun(services, run, by, text));
}

export async function cancel(id: string, options: GlobalOptions): Promise<void> {
  await steer(id, options, async (services, run, by) => {
    if (run.status === "ended" && run.finalStatus === "ready_for_review") {
      process.stderr.write(`warning: Run ${run.id} has already ended, so its branch stays.\n`);
    }
    await cancelRun(services, run, by);
  });
  process.exitCode = 0;
}
