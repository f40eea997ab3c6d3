import { composeServices } from "../app/compose/compose.js";
import type { Services } from "../app/services.js";
import type { Log } from "../app/telemetry/observer.js";
import { installationSettings } from "../config/settings-files.js";
import type { Diagnosis } from "../domain/diagnosis.js";
import { PullwrightError } from "../domain/errors.js";
import { type GlobalOptions, stopSignal } from "./invocation.js";
import { createLog, type LogFormat } from "./log.js";
import { problemsIn } from "./views/diagnoses.js";

/** Beyond service.shutdownSeconds, for steps to be aborted. Whatever is cut short resumes at the next start. */
const EXTRA_GRACE_MS = 5000;
export const INFO = { level: "info" } as const;

export interface LongRunningOptions extends GlobalOptions {
  readonly host?: string;
  readonly port?: number;
  readonly logFormat: LogFormat;
}

interface LongRunning {
  /** Such as "The service". */
  readonly name: string;
  check(services: Services): Promise<readonly Diagnosis[]>;
  runUntil(stopped: AbortSignal, services: Services, log: Log): Promise<void>;
}

/** Checks, then runs until a signal says to stop. */
export async function runLong(options: LongRunningOptions, { name, check, runUntil }: LongRunning): Promise<void> {
  const services = await composeServices({ variables: process.env, configFile: options.config });
  const { shutdownSeconds } = installationSettings(services.operator).service;
  const stopped = stopSignal({ graceMs: 1000 * shutdownSeconds + EXTRA_GRACE_MS, exitCode: 0 });
  const write = createLog(options.logFormat);
  const log: Log = (line, fields) => write(services.redactor.text(line), fields);
  try {
    report(name, await check(services), log);
    if (!stopped.aborted) await runUntil(stopped, services, log);
  } catch (error) {
    // Ctrl-C reaches the checks' child processes too.
    if (!stopped.aborted) throw error;
  } finally {
    await services.close();
  }
}

function report(name: string, checks: readonly Diagnosis[], log: Log): void {
  const problems = problemsIn(checks);
  if (problems.length > 0) {
    const causes = problems.map(({ subject, detail }) => `  ${subject}: ${detail}`);
    const cures = new Set(problems.flatMap(({ cure }) => cure ?? []));
    throw new PullwrightError("config", [`${name} cannot start.`, ...causes].join("\n"), [...cures].join("\n"));
  }
  for (const { subject, status, detail, cure = "" } of checks) {
    const isWarning = status === "warning";
    log(`${isWarning ? "warning: " : ""}${subject}: ${detail} ${cure}`, isWarning ? {} : INFO);
  }
}
