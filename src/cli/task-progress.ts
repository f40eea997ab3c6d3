import type { Watching } from "../app/verify.js";
import { openStatusLine } from "./status-line.js";
import { duration, printable } from "./terminal.js";

interface Showing extends Watching {
  /** A line that stays. */
  log(text: string): void;
  /** What is going on now, on a terminal only. */
  show(text: string): void;
}

/** Shows the progress of work that is not a run. */
export async function withProgress<Result>(
  signal: AbortSignal,
  task: (watching: Showing) => Promise<Result>,
): Promise<Result> {
  const startedAt = Date.now();
  const elapsed = (): string => duration(Date.now() - startedAt);
  const line = openStatusLine(elapsed);
  try {
    return await task({
      signal,
      log: (text) => line.log(printable(text)),
      show: line.show,
      onProgress: (text) => (line.live ? line.show(text) : line.log(`${elapsed()} ${printable(text)}`)),
      onWarning: (text) => line.log(line.style.yellow(`warning: ${printable(text)}`)),
    });
  } finally {
    line.close();
  }
}
