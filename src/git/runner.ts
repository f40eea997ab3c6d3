import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { errorCode, PullwrightError } from "../domain/errors.js";
import { clipMiddle, tail } from "../domain/text.js";
import { afterFullDisk, gitFailure } from "./mirror-faults.js";

const MAX_OUTPUT_BYTES = 500 * 2 ** 20;
const MAX_MESSAGE_LENGTH = 4000;
/** A helper that git started, such as a shared ssh connection, may hold its pipes open for good. */
const DRAIN_MS = 1000;

export interface GitContext {
  readonly cwd: string;
  readonly variables: Readonly<Record<string, string>>;
  readonly settings: readonly Setting[];
  readonly deadlineMs: number;
}

/** A value that is taken from a variable stays out of the process list. */
export type Setting = readonly [key: string, value: string | { readonly variable: string }];

interface GitResult {
  readonly ok: boolean;
  readonly output: Buffer;
  /** What git said on standard error, without credentials. */
  readonly message: string;
}

type Input = string | Uint8Array | Readable;

/** Runs git in one folder, with one environment and a deadline. */
export class GitRunner {
  constructor(private readonly context: GitContext) {}

  get deadlineMs(): number {
    return this.context.deadlineMs;
  }

  /** The folder of the mirror that it works in, if it does. */
  get mirror(): string | undefined {
    return this.context.variables.GIT_DIR;
  }

  with({ cwd = this.context.cwd, variables, settings = [] }: Partial<Omit<GitContext, "deadlineMs">>): GitRunner {
    return new GitRunner({
      ...this.context,
      cwd,
      variables: { ...this.context.variables, ...variables },
      settings: [...this.context.settings, ...settings],
    });
  }

  /** The same git with a deadline of at most `ms`. */
  within(ms: number): GitRunner {
    return new GitRunner({ ...this.context, deadlineMs: Math.min(ms, this.deadlineMs) });
  }

  /** In a session of its own, git has no terminal to prompt on, and can be ended with all that it started. */
  start(args: readonly string[]): ChildProcessWithoutNullStreams {
    const { cwd, variables, settings } = this.context;
    const options = settings.flatMap(([key, value]) =>
      typeof value === "string" ? ["-c", `${key}=${value}`] : [`--config-env=${key}=${value.variable}`],
    );
    const child = spawn("git", ["-C", cwd, ...options, ...args], { cwd: "/", env: variables, detached: true });
    // Git may exit before it has read its input; its status tells why.
    child.stdin.on("error", () => {});
    return child;
  }

  /** Throws only if git could not start or finish. */
  attempt(args: readonly string[], input: Input = ""): Promise<GitResult> {
    const child = this.start(args);
    if (typeof input === "string" || input instanceof Uint8Array) child.stdin.end(input);
    else input.pipe(child.stdin);
    const chunks: Buffer[] = [];
    let size = 0;
    child.stdout.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_OUTPUT_BYTES) chunks.push(chunk);
      else child.emit("error", new PullwrightError("git", `The output of git ${args[0]} is over 500 MB.`));
    });
    return this.finished(child, args).then((result) => ({ ...result, output: Buffer.concat(chunks) }));
  }

  async bytes(args: readonly string[], input?: Input): Promise<Buffer> {
    const { ok, output, message } = await this.attempt(args, input);
    if (!ok) throw this.failure(args, message);
    return output;
  }

  async lines(args: readonly string[], input?: Input): Promise<string[]> {
    return (await this.bytes(args, input)).toString().split("\n").filter(Boolean);
  }

  /** The answer without its newline, or undefined if git says no. */
  async ask(args: readonly string[]): Promise<string | undefined> {
    const { ok, output } = await this.attempt(args);
    return ok ? output.toString().replace(/\n$/, "") : undefined;
  }

  /** The output, as fast as it is taken. Git is ended if the caller stops early. */
  async *stream(args: readonly string[], input = ""): AsyncIterable<Buffer> {
    const child = this.start(args);
    child.stdin.end(input);
    const finished = this.finished(child, args, "keep output");
    finished.catch(() => child.stdout.destroy());
    try {
      yield* child.stdout;
    } catch (error) {
      await finished;
      throw error;
    } finally {
      if (!child.stdout.readableEnded && child.exitCode === null && child.signalCode === null) endGroup(child);
    }
    const { ok, message } = await finished;
    if (!ok) throw this.failure(args, message);
  }

  /** Streams the output of one command into another. */
  async pipe(first: readonly string[], input: string, second: readonly string[]): Promise<void> {
    const producer = this.start(first);
    producer.stdin.end(input);
    const consumed = this.bytes(second, producer.stdout).finally(() => producer.stdout.destroy());
    const [produced] = await Promise.all([this.finished(producer, first, "keep output"), consumed]);
    if (!produced.ok) throw this.failure(first, produced.message);
  }

  private failure(args: readonly string[], message: string): PullwrightError {
    return gitFailure(this.mirror, `git ${args[0]} failed: ${message}`);
  }

  private finished(child: ChildProcessWithoutNullStreams, args: readonly string[], keepOutput?: "keep output") {
    return new Promise<Omit<GitResult, "output">>((resolve, reject) => {
      let said = "";
      let timer = setTimeout(() => child.emit("error", overdue(args, this.deadlineMs)), this.deadlineMs);
      child.stderr.setEncoding("utf8").on("data", (text: string) => {
        said = tail(said + text, 16 * MAX_MESSAGE_LENGTH);
      });
      child.on("error", (error) => {
        clearTimeout(timer);
        endGroup(child);
        reject(startFailure(error));
      });
      child.on("exit", () => {
        clearTimeout(timer);
        const pipes = keepOutput ? [child.stderr] : [child.stderr, child.stdout];
        // By the time of the immediate, whatever git itself wrote has been read.
        timer = setTimeout(() => setImmediate(() => pipes.map((pipe) => pipe.destroy())), DRAIN_MS);
      });
      child.on("close", (code) => {
        clearTimeout(timer);
        const message = clipMiddle(withoutCredentials(said.trim()), MAX_MESSAGE_LENGTH);
        // Callers take a failure for git's answer, or for a forge that is down.
        const fullDisk = code !== 0 && afterFullDisk(this.mirror, message);
        if (fullDisk) reject(fullDisk);
        else resolve({ ok: code === 0, message });
      });
    });
  }
}

export function endGroup(child: ChildProcessWithoutNullStreams): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
  } catch (error) {
    if (errorCode(error) !== "ESRCH") throw error;
  }
}

const withoutCredentials = (text: string): string => text.replace(/:\/\/[^/\s]*@/g, "://");

export function overdue(args: readonly string[], deadlineMs: number): PullwrightError {
  const message = `git ${args[0]} did not finish within ${deadlineMs / 1000} seconds.`;
  return new PullwrightError("git", message, "Check that the repository can be reached, then try again.");
}

export function startFailure(error: Error): Error {
  if (errorCode(error) !== "ENOENT") return error;
  return new PullwrightError("config", "git is not on PATH.", "Install git 2.34 or newer.", { cause: error });
}
