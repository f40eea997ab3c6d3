import { parentPort } from "node:worker_threads";
import { errorCode, explain } from "../../domain/errors.js";
import { createJobRunner, type JobInput, type JobName } from "./jobs.js";
import { DamagedIndex } from "./sealed-file.js";

const runJob = createJobRunner();

parentPort?.on("message", async ({ name, input }: { name: JobName; input: JobInput<JobName> }) => {
  try {
    const output = await runJob(name, input);
    parentPort?.postMessage({ output });
  } catch (error) {
    parentPort?.postMessage({
      failure: explain(error),
      code: errorCode(error),
      damaged: error instanceof DamagedIndex && error.path,
    });
  }
});
