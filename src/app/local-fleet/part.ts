import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { PullwrightError } from "../../domain/errors.js";
import { decodeText, tail } from "../../domain/text.js";

const POLL_MS = 100;
const START_DEADLINE_MS = 180_000;
const SHOWN_LOG = 1500;
/** Stops the program once its own input closes, which happens however this process ends. `$0` is the signal. */
const WATCHDOG = `exec 3<&0
"$@" </dev/null 3<&- &
program=$!
{ read -r _ <&3; kill -s "$0" "$program"; } &
wait "$program"
kill $! 2>/dev/null`;

export interface PartSpec {
  readonly name: string;
  readonly argv: readonly string[];
  readonly variables: Readonly<Record<string, string | undefined>>;
  readonly account?: { readonly uid: number; readonly gid: number };
  readonly logFile: string;
  /** What its log shows once it is ready. */
  readonly ready: RegExp;
  readonly stopSignal: "TERM" | "INT";
}

/** One running program of a local fleet. */
export interface Part {
  /** Gives the match of `ready`. */
  untilReady(signal: AbortSignal): Promise<RegExpExecArray>;
  /** Resolves, with what there is to say of it, when it has ended. */
  readonly ended: Promise<PullwrightError>;
  stop(): Promise<void>;
}

export function startPart({ name, argv, variables, account, logFile, ready, stopSignal }: PartSpec): Part {
  const output = openSync(logFile, "w", 0o600);
  // In a session of its own it is spared Ctrl-C, so that the parts stop in order.
  const options = { ...account, env: variables, cwd: account && "/", detached: true };
  const child = spawn("/bin/sh", ["-c", WATCHDOG, stopSignal, ...argv], {
    ...options,
    stdio: ["pipe", output, output],
  });
  closeSync(output);
  child.stdin?.on("error", () => {});
  const log = (): string => decodeText(readFileSync(logFile));
  const failure = (what: string): PullwrightError =>
    new PullwrightError("config", `${name} ${what}.\n${tail(log(), SHOWN_LOG).trim()}`, `Its whole log is ${logFile}.`);
  const ended = once(child, "exit").then(() => failure("has stopped"));
  return {
    ended,
    async untilReady(signal) {
      for (const deadline = Date.now() + START_DEADLINE_MS; Date.now() < deadline; ) {
        const end = await Promise.race([ended, sleep(POLL_MS)]);
        signal.throwIfAborted();
        if (end) throw end;
        const match = ready.exec(log());
        if (match) return match;
      }
      throw failure(`was not ready within ${START_DEADLINE_MS / 1000} seconds`);
    },
    async stop() {
      child.stdin?.end();
      await ended;
    },
  };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
