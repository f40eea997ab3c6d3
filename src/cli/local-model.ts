import type { NoModelError } from "../app/runs/start-fix.js";
import type { Services } from "../app/services.js";
import { explain, isErrorOfKind, PullwrightError } from "../domain/errors.js";
import { fileSize } from "../domain/text.js";
import { Interrupted } from "./failure.js";
import type { Invocation } from "./invocation.js";
import { openStatusLine, type StatusLine } from "./status-line.js";

const BAR_WIDTH = 24;
const WEAKER = "It is far weaker than a hosted model, and suits small fixes.";

/** The local model for a run that has no other. Nothing is downloaded unless the person agrees. */
export async function offerLocalModel(services: Services, lack: NoModelError): Promise<string> {
  const refusal = (more: string) => new PullwrightError("config", lack.message, `${lack.cure}\n${more}`);
  const { id, bytes, licence, downloaded } = await (await services.localModels()).offer().catch((error: unknown) => {
    if (!isErrorOfKind(error, "config")) throw error;
    throw refusal(explain(error));
  });
  if (downloaded) {
    process.stderr.write(`No provider's key is set, so this run uses ${id}.\n${WEAKER}\n`);
    return id;
  }
  const byFlag = `To download an open model of ${fileSize(bytes)} and run it here, pass --model ${id}`;
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    throw refusal(`There is no terminal on which to ask about a local model. ${byFlag}`);
  }
  process.stderr.write(
    `No provider's key is set. An open model can run on this machine instead:\n  ${id}\n${WEAKER}\n`,
  );
  const { confirm } = await import("@clack/prompts");
  const message = `Download it from Hugging Face into ${services.home} (${fileSize(bytes)}, ${licence})?`;
  const answer = await confirm({ message, initialValue: false, output: process.stderr });
  if (typeof answer === "symbol") throw new Interrupted(130, "Cancelled. Nothing was downloaded.");
  if (!answer) throw refusal(byFlag);
  return id;
}

/** Before the run starts, so that its time budget does not pay for the wait. */
export async function downloadModel({ services, signal }: Invocation, id: string | undefined): Promise<void> {
  if (!id) return;
  let line: StatusLine | undefined;
  let told = -1;
  const onProgress = (done: number, total: number): void => {
    line ??= openStatusLine(() => "Downloading");
    const percent = Math.floor((100 * done) / total);
    const bar = "█".repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, "░");
    const words = `${percent}% of ${fileSize(total)}${done === total ? ", checking its SHA-256" : ""}`;
    line.show(`${bar} ${words}`);
    const tenths = Math.floor(percent / 10);
    if (!line.live && tenths > told) line.log(`Downloading the model: ${words}`);
    told = tenths;
  };
  try {
    await (await services.localModels()).download(id, { signal, onProgress });
  } finally {
    line?.close();
  }
}
