import { setImmediate } from "node:timers/promises";

/**
 * Work for the moments when tests run and the harness would only wait. It may never be done, and its failures are
 * ignored, so each task must be one that is asked for again where it is needed.
 */
export class Meanwhile {
  #waiting: (() => Promise<unknown>)[] = [];
  #working: Promise<unknown> = Promise.resolve();

  add(task: () => Promise<unknown>): void {
    this.#waiting.push(task);
  }

  readonly start = (): void => {
    this.#working = this.#working.then(async () => {
      for (let task = this.#waiting.shift(); task; task = this.#waiting.shift()) {
        await setImmediate();
        await task().catch(() => {});
      }
    });
  };

  /** Drops what has not begun, and waits for the rest. */
  async stop(): Promise<void> {
    this.#waiting = [];
    await this.#working;
  }
}
