import { composeMachine } from "../../app/compose/compose.js";
import { type LocalFleet, runLocalFleet } from "../../app/local-fleet/local-fleet.js";
import { installationSettings } from "../../config/settings-files.js";
import { PullwrightError } from "../../domain/errors.js";
import { type GlobalOptions, stopSignal } from "../invocation.js";
import { createLog } from "../log.js";
import { print, printable, printJson } from "../terminal.js";

/** Beyond service.shutdownSeconds, for the workers to end, and PostgreSQL and Temporal after them. */
const EXTRA_GRACE_MS = 30_000;
/** Each has its own connections to PostgreSQL. */
const MOST_WORKERS = 16;

interface FleetOptions extends GlobalOptions {
  readonly workers: number;
  readonly port?: number;
}

export async function localFleet({ config, json, workers, port }: FleetOptions): Promise<void> {
  if (workers > MOST_WORKERS) {
    const cure = "Raise service.concurrentRuns instead, or deploy a fleet as docs/deploying.md shows.";
    throw new PullwrightError("usage", `A local fleet has at most ${MOST_WORKERS} workers.`, cure);
  }
  const machine = await composeMachine({ variables: process.env, configFile: config });
  const { shutdownSeconds } = installationSettings(machine.operator).service;
  const signal = stopSignal({ graceMs: 1000 * shutdownSeconds + EXTRA_GRACE_MS, exitCode: 0 });
  const pullwright = [process.execPath, ...process.execArgv, process.argv[1] ?? ""];
  const onProgress = (text: string): void => createLog()(text);
  try {
    await runLocalFleet(machine, { workers, port, pullwright, signal, onProgress, onReady: json ? printJson : show });
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

function show({ url, workers, postgresUrl, postgresPasswordFile, temporalAddress, logs }: LocalFleet): void {
  print(`Dashboard:  ${url}`);
  print(`Workers:    ${workers}`);
  print(`PostgreSQL: ${postgresUrl}, with the password in ${printable(postgresPasswordFile)}`);
  print(`Temporal:   ${temporalAddress}`);
  print(`Logs:       ${printable(logs)}`);
  print(`\nGive it work with: pullwright run TICKET --server ${url}\nCtrl-C stops it.`);
}
