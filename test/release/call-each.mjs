// Runs each command of the JSON list on standard input, and prints their exit codes and output as JSON.
import { json } from "node:stream/consumers";
import { reportFailure } from "../../dist/cli/failure.js";
import { createProgram } from "../../dist/cli/program/program.js";

const print = process.stdout.write.bind(process.stdout);
const endings = [];
// Each command listens for the signals to stop.
process.setMaxListeners(0);

for (const args of await json(process.stdin)) {
  let stdout = "";
  process.stdout.write = (text) => {
    stdout += text;
    return true;
  };
  try {
    await createProgram().parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = reportFailure(error, true);
  }
  endings.push({ code: process.exitCode ?? 0, stdout });
  process.exitCode = 0;
}
print(JSON.stringify(endings));
