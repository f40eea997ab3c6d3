#!/usr/bin/env node
import { CommanderError } from "commander";
import { errorCode, PullwrightError } from "../domain/errors.js";
import { reportFailure } from "./failure.js";
import { createProgram } from "./program/program.js";

// Neither a reader that leaves early, such as `head`, nor a log on a full disk may end a run.
process.stderr.on("error", () => {});
let isOutputLost = false;
process.stdout.on("error", (error) => {
  if (errorCode(error) === "EPIPE" || isOutputLost) return;
  isOutputLost = true;
  const cure = "Send it somewhere else. The command's own work is not undone.";
  const exitCode = reportFailure(new PullwrightError("store", `The output was lost: ${error.message}`, cure), false);
  process.on("exit", () => {
    process.exitCode ||= exitCode;
  });
});

try {
  await createProgram().parseAsync();
} catch (error) {
  const answered = error instanceof CommanderError && error.exitCode === 0;
  if (!answered) process.exitCode = reportFailure(error, process.argv.includes("--json"));
}
