import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { Socket } from "node:net";
import { PullwrightError } from "../domain/errors.js";
import { gitFailure } from "./mirror-faults.js";
import { endGroup, type GitRunner, overdue, startFailure } from "./runner.js";

const COMMAND = ["cat-file", "--batch"];
const NEWLINE = 0x0a;

export interface GitObject {
  readonly id: string;
  readonly content: Buffer;
}

interface Request {
  resolve(object: GitObject | undefined): void;
  reject(error: Error): void;
}

/** Reads objects through one `git cat-file`, which starts on demand and never keeps the harness alive. */
export class ObjectReader {
  isClosed = false;
  private session: Session | undefined;
  private readonly idsRead = new WeakMap<Uint8Array, string>();

  constructor(private readonly git: GitRunner) {}

  /** `name` is an id, with or without a suffix such as `^{tree}`. */
  async read(name: string): Promise<GitObject | undefined> {
    if (!this.session || this.session.ended) this.session = new Session(this.git);
    const { session } = this;
    const object = await session.request(name);
    // Work that was under way may still read after `close`, and nobody else would end the git that it started.
    if (this.isClosed && session.isIdle) session.end(closedError());
    if (object) this.idsRead.set(object.content, object.id);
    return object;
  }

  /** Whether this very buffer was read as `id`, which shows that git has the object. */
  gave(content: Uint8Array, id: string): boolean {
    return this.idsRead.get(content) === id;
  }

  close(): void {
    this.isClosed = true;
    this.session?.end(closedError());
  }
}

const closedError = () => new PullwrightError("git", "The repository was closed while it was being read.");

class Session {
  ended = false;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly requests = new Map<number, Request>();
  private asked = 0;
  private answered = 0;
  private deadline: NodeJS.Timeout | undefined;
  private header = "";
  private body: { id: string; content: Buffer; filled: number } | undefined;

  constructor(private readonly git: GitRunner) {
    this.child = git.start(COMMAND);
    let said = "";
    this.child.stderr.on("data", (chunk: Buffer) => {
      said = chunk.toString().trim();
    });
    this.child.stdout.on("data", (chunk: Buffer) => this.receive(chunk));
    this.child.on("error", (error) => this.end(startFailure(error)));
    this.child.on("close", () => this.end(gitFailure(git.mirror, `git cat-file stopped: ${said}`)));
    this.child.unref();
    for (const pipe of this.child.stdio) if (pipe instanceof Socket) pipe.unref();
  }

  get isIdle(): boolean {
    return this.requests.size === 0;
  }

  request(name: string): Promise<GitObject | undefined> {
    const { deadlineMs } = this.git;
    // While an answer is due, this timer is also what keeps the process alive.
    this.deadline ??= setTimeout(() => this.end(overdue(COMMAND, deadlineMs)), deadlineMs);
    return new Promise((resolve, reject) => {
      this.requests.set(this.asked++, { resolve, reject });
      this.child.stdin.write(`${name}\n`);
    });
  }

  end(reason: Error): void {
    if (this.ended) return;
    this.ended = true;
    clearTimeout(this.deadline);
    if (this.child.exitCode === null && this.child.signalCode === null) endGroup(this.child);
    for (const request of this.requests.values()) request.reject(reason);
  }

  private receive(chunk: Buffer): void {
    let offset = 0;
    while (offset < chunk.length && !this.ended) {
      offset = this.body ? this.receiveBody(this.body, chunk, offset) : this.receiveHeader(chunk, offset);
    }
  }

  private receiveHeader(chunk: Buffer, offset: number): number {
    const end = chunk.indexOf(NEWLINE, offset);
    this.header += chunk.toString("latin1", offset, end < 0 ? chunk.length : end);
    if (end < 0) return chunk.length;
    const [id = "", , size] = this.header.split(" ");
    this.header = "";
    if (size === undefined) this.answer(undefined);
    else this.body = { id, content: Buffer.allocUnsafe(Number(size) + 1), filled: 0 };
    return end + 1;
  }

  private receiveBody(body: NonNullable<Session["body"]>, chunk: Buffer, offset: number): number {
    const copied = chunk.copy(body.content, body.filled, offset);
    body.filled += copied;
    if (body.filled === body.content.length) {
      this.body = undefined;
      this.answer({ id: body.id, content: body.content.subarray(0, -1) });
    }
    return offset + copied;
  }

  private answer(object: GitObject | undefined): void {
    this.requests.get(this.answered)?.resolve(object);
    this.requests.delete(this.answered++);
    if (this.requests.size > 0) {
      this.deadline?.refresh();
    } else {
      clearTimeout(this.deadline);
      this.deadline = undefined;
    }
  }
}
