import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { constants } from "node:os";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { CommandResult } from "../domain/command.js";
import { errorCode, PullwrightError } from "../domain/errors.js";
import { tail } from "../domain/text.js";
import type { SandboxCommand } from "../ports/sandbox.js";
import { asset } from "./assets.js";
import { BoundedOutput } from "./output.js";

export type Limit = NonNullable<CommandResult["stoppedBy"]>;

/** Watches one running command. */
export interface Meter {
  /** The limit that the command has passed, if any. */
  check(): Promise<Limit | undefined>;
  /** Called when the command has ended. Resolves once nothing of it is left, with a limit that it passed unseen. */
  finish(): Promise<Limit | undefined>;
}

/** How one kind of sandbox starts one command. */
export interface Launch {
  /** A host program that ends by running `enter.sh` inside the sandbox. */
  readonly argv: readonly string[];
  /** That program's environment, which the command does not inherit. */
  readonly variables?: Readonly<Record<string, string | undefined>>;
  /** Shell code run on the host in the process that becomes the program. */
  readonly prepare?: string;
  /** Shell code run on the host afterwards, even if the harness was killed. */
  readonly cleanUp?: string;
  /** Called before the command starts. `report` is the flat JSON object that the program writes to descriptor 5. */
  meters(started: { report(): Promise<string> }): Promise<readonly Meter[]>;
  rewriteOutput?(output: string): string;
  /** Why no sandbox came up, given what the program printed. */
  explainFailure(output: string): PullwrightError;
}

const PIPES = ["pipe", "pipe", "ignore", "pipe", "pipe", "pipe"] as const;
const READY = "pullwright: sandbox ready\n";
const CHECK_EVERY_MS = 100;
const START_GRACE_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const endedBy = (signal: keyof typeof constants.signals): number => 128 + constants.signals[signal];

/** Runs a launch to its end, under the command's limits. */
export async function supervise(
  launch: Launch,
  command: SandboxCommand,
  inherited: readonly number[],
): Promise<CommandResult> {
  const startedAt = performance.now();
  const child = await startSupervisor(launch, inherited);
  const { stdin, stdout, lifeline, status, report } = streamsOf(child);
  const output = new BoundedOutput(command.limits.outputKb * 1024);
  const closed = once(child, "close");
  const reportedCode = readUntil(status, "\n");
  const reported = readUntil(report, "}").then((text) => text ?? "");
  const ready = readOutput(stdout, output);

  const stopping = new AbortController();
  let stoppedBy: Limit | undefined;
  const stop = (limit?: Limit) => {
    if (stopping.signal.aborted) return;
    stoppedBy = limit;
    stopping.abort();
    // A sandbox that is killed while it is being built can leave a half-built one behind.
    void Promise.race([ready, sleep(START_GRACE_MS, undefined, { ref: false })]).then(() => lifeline.destroy());
  };
  const abort = () => stop();
  const deadline = setTimeout(() => stop("time"), Math.min(command.limits.timeoutSeconds * 1000, LONGEST_TIMER_MS));
  command.signal?.addEventListener("abort", abort);
  if (command.signal?.aborted) abort();

  try {
    const startFailure = await ready;
    if (startFailure === undefined && !stopping.signal.aborted) {
      const meters = await launch.meters({ report: () => reported });
      stdin.end("\n");
      command.onStart?.();
      await watch(meters, reportedCode, stop);
      await reportedCode;
      clearTimeout(deadline);
      for (const meter of meters) {
        const passed = await meter.finish();
        stoppedBy ??= passed;
      }
    }
    command.signal?.throwIfAborted();
    if (startFailure !== undefined && !stoppedBy) throw launch.explainFailure(startFailure.trim());
  } finally {
    clearTimeout(deadline);
    command.signal?.removeEventListener("abort", abort);
    stdin.destroy();
    lifeline.destroy();
    await closed;
  }

  const exitCode = Number.parseInt((await reportedCode) ?? String(endedBy("SIGKILL")), 10);
  stoppedBy ??= limitBehind(exitCode);
  return {
    exitCode: stoppedBy && exitCode === 0 ? endedBy("SIGKILL") : exitCode,
    output: launch.rewriteOutput?.(output.text()) ?? output.text(),
    durationMs: Math.round(performance.now() - startedAt),
    ...(stoppedBy && { stoppedBy }),
  };
}

async function startSupervisor(launch: Launch, inherited: readonly number[]): Promise<ChildProcess> {
  const { argv, variables, prepare = "", cleanUp = "" } = launch;
  // Node cannot close a descriptor for a child, only put another in its place.
  const nothing = openSync("/dev/null", "r");
  const stdio = Array.from(
    { length: Math.max(PIPES.length - 1, ...inherited) + 1 },
    (_, descriptor) => PIPES[descriptor] ?? (inherited.includes(descriptor) ? nothing : "ignore"),
  );
  try {
    const child = spawn("/bin/sh", [asset("supervise.sh"), prepare, cleanUp, ...argv], {
      cwd: "/",
      env: { ...variables },
      detached: true,
      stdio,
    });
    await once(child, "spawn");
    return child;
  } catch (cause) {
    throw errorCode(cause) === "E2BIG"
      ? new PullwrightError("usage", "The command is too long to start.", "Put it in a script, and run that.")
      : new PullwrightError("sandbox", `No process could be started: ${String(cause)}`, undefined, { cause });
  } finally {
    closeSync(nothing);
  }
}

function streamsOf(child: ChildProcess) {
  const pipe = (descriptor: number) => {
    // A pipe breaks whenever its other end goes first; the exit code says what happened.
    return (child.stdio.at(descriptor) as Duplex).on("error", () => {});
  };
  return { stdin: pipe(0), stdout: pipe(1), lifeline: pipe(3).resume(), status: pipe(4), report: pipe(5) };
}

/** The supervisor holds its pipes open to the last, so a message's end must be told from its text. */
function readUntil(stream: Duplex, ending: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    let text = "";
    stream
      .on("close", () => resolve(undefined))
      .on("data", (chunk: Buffer) => {
        text += chunk.toString();
        if (text.includes(ending)) resolve(text);
      });
  });
}

/** Collects what follows the ready line. Resolves at that line, or else with what was printed instead. */
function readOutput(stdout: Duplex, output: BoundedOutput): Promise<string | undefined> {
  return new Promise((resolve) => {
    let before = "";
    const awaitReady = (chunk: Buffer) => {
      before = tail(before, 4000) + chunk.toString();
      if (!before.includes(READY)) return;
      stdout.off("data", awaitReady).on("data", (more: Buffer) => output.add(more));
      resolve(undefined);
    };
    stdout.on("data", awaitReady).on("close", () => resolve(before));
  });
}

/** Each meter has its own loop, so that a slow one delays no other. */
async function watch(meters: readonly Meter[], ended: Promise<unknown>, stop: (limit: Limit) => void): Promise<void> {
  const over = new AbortController();
  void ended.then(() => over.abort());
  const nextTurn = () => sleep(CHECK_EVERY_MS, true, { signal: over.signal }).catch(() => false);
  const loops = meters.map(async (meter) => {
    while (await nextTurn()) {
      const passed = await meter.check();
      if (passed) return stop(passed);
    }
  });
  await Promise.all(loops);
}

function limitBehind(exitCode: number): Limit | undefined {
  if (exitCode === endedBy("SIGXCPU")) return "cpu";
  return exitCode === endedBy("SIGXFSZ") ? "disk" : undefined;
}
