import { Turns } from "../../domain/turns.js";
import { type Launch, type LlamaProcess, startLlama } from "./llama-process.js";

const IDLE_MS = 5 * 60_000;

/** One model's server. It starts when first asked, answers one request at a time, and frees its memory when idle. */
export class LlamaServer {
  readonly #turns = new Turns();
  #process: LlamaProcess | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(private readonly launch: Launch) {}

  use<Result>(signal: AbortSignal, onStart: () => void, work: (process: LlamaProcess) => Promise<Result>) {
    return this.#turns.take(async () => {
      signal.throwIfAborted();
      clearTimeout(this.#idle);
      if (!this.#process?.isRunning) {
        onStart();
        this.#process = await startLlama(this.launch, signal);
      }
      try {
        return await work(this.#process);
      } finally {
        this.#idle = setTimeout(() => void this.#turns.take(() => this.stop()), IDLE_MS).unref();
      }
    });
  }

  async stop(): Promise<void> {
    await this.#process?.stop();
  }
}
