import { constants, userInfo } from "node:os";
import { composeServices } from "../app/compose/compose.js";
import type { Services } from "../app/services.js";
import { Interrupted } from "./failure.js";

export interface GlobalOptions {
  readonly json?: boolean;
  readonly config?: string;
  readonly server?: string;
}

export interface Invocation {
  readonly services: Services;
  /** Aborted by Ctrl-C. */
  readonly signal: AbortSignal;
  /** Who is at the terminal. */
  readonly user: string;
}

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** Everything survives a kill, so a step that is slow to stop need not be waited for. */
const GRACE_MS = 3000;

interface Ending {
  readonly graceMs?: number;
  readonly exitCode?: number;
}

/** Aborted by the first signal to stop. A second one, or the end of the grace, ends the process. */
export function stopSignal(ending: Ending = {}): AbortSignal {
  const stop = new AbortController();
  const interrupt = (name: (typeof STOP_SIGNALS)[number]): void => {
    const { graceMs = GRACE_MS, exitCode = 128 + constants.signals[name] } = ending;
    if (stop.signal.aborted) process.exit(exitCode);
    stop.abort(new Interrupted(exitCode));
    setTimeout(() => process.exit(exitCode), graceMs).unref();
  };
  for (const name of STOP_SIGNALS) process.on(name, interrupt);
  return stop.signal;
}

export async function invoke(
  options: GlobalOptions,
  command: (invocation: Invocation) => Promise<void>,
  ending?: Ending,
): Promise<void> {
  const signal = stopSignal(ending);
  const services = await composeServices({ variables: process.env, configFile: options.config });
  try {
    await command({ services, signal, user: currentUser() });
  } catch (error) {
    // Ctrl-C reaches child processes too, whose failures are then only an echo of it.
    throw signal.aborted ? signal.reason : error;
  } finally {
    await services.close();
  }
}

export function currentUser(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}
