import { once } from "node:events";
import { availableParallelism } from "node:os";
import type { Worker } from "node:worker_threads";
import { createJobRunner, type JobInput, type JobName, type JobOutput } from "./jobs.js";
import { DamagedIndex } from "./sealed-file.js";
import { startWorker } from "./start-worker.js";

/** Git inflates blobs on one core, which keeps no more workers than these busy. */
const MAX_WORKERS = 4;
/** A job on fewer bytes is done sooner than a thread starts. */
const SMALL_JOB_BYTES = 2 * 2 ** 20;

type Reply<Output> =
  { readonly output: Output } | { readonly failure: string; readonly code?: string; readonly damaged: string | false };

/** The workers of one update. None starts until a job is large enough. */
export class Threads {
  readonly size = Math.min(MAX_WORKERS, availableParallelism());
  private readonly runHere = createJobRunner();
  private readonly started: Worker[] = [];
  private readonly idle: Worker[] = [];
  private readonly ending = new AbortController();
  private readonly signal: AbortSignal;

  constructor(signal: AbortSignal) {
    this.signal = AbortSignal.any([signal, this.ending.signal]);
  }

  /**
   * The caller keeps at most `size` jobs going. Buffers are shared or copied, never moved: once a thread has given one
   * up, V8 checks each of its typed array accesses, which slows indexing by a third.
   */
  async run<Name extends JobName>(name: Name, input: JobInput<Name>, bytes: number): Promise<JobOutput<Name>> {
    this.signal.throwIfAborted();
    if (bytes < SMALL_JOB_BYTES) return this.runHere(name, input);
    const worker = this.idle.pop() ?? this.start();
    worker.postMessage({ name, input });
    const [reply] = (await once(worker, "message", { signal: this.signal })) as [Reply<JobOutput<Name>>];
    this.idle.push(worker);
    if ("output" in reply) return reply.output;
    throw reply.damaged
      ? new DamagedIndex(reply.damaged)
      : Object.assign(new Error(reply.failure), { code: reply.code });
  }

  async close(): Promise<void> {
    this.ending.abort();
    await Promise.all(this.started.map((worker) => worker.terminate()));
  }

  private start(): Worker {
    const worker = startWorker(import.meta.url, "worker");
    this.started.push(worker);
    // A job that is waiting hears of the error too.
    return worker.on("error", () => {});
  }
}
