import { parentPort } from "node:worker_threads";
import { errorCode, explain } from "../../domain/errors.js";
import { type JobInput, type JobName, runJob } from "./jobs.js";
import { DamagedIndex } from "./sealed-file.js";

parentPort?.on("message", async ({ name, input }: { name: JobName; input: JobInput<JobName> }) => {
  try {
    const output = await runJob(name, input);
    parentPort?.postMessage({ output }, "run" in output ? [output.run.buffer] : []);
  } catch (error) {
    parentPort?.postMessage({
      failure: explain(error),
      code: errorCode(error),
      damaged: error instanceof DamagedIndex && error.path,
    });
  }
});
