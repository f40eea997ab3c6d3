import { createRequire } from "node:module";
import { Worker, type WorkerOptions } from "node:worker_threads";

/** Starts the module beside `importer` that is called `name`, without its extension, from the build or from source. */
export function startWorker(importer: string, name: string, options: WorkerOptions = {}): Worker {
  // The parent's flags, such as `--input-type`, may be wrong for a worker.
  const plain = { execArgv: [], ...options };
  if (!importer.endsWith(".ts")) return new Worker(new URL(`${name}.js`, importer), plain);
  // A worker does not inherit the loader that lets its parent run TypeScript.
  const loader = JSON.stringify(createRequire(importer).resolve("tsx/esm/api"));
  const module = JSON.stringify(new URL(`${name}.ts`, importer).href);
  return new Worker(`require(${loader}).register(); import(${module});`, { ...plain, eval: true });
}
