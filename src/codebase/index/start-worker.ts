import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { Worker, type WorkerOptions } from "node:worker_threads";

/** Starts the module beside `importer` that is called `name`, without its extension, from the build or from source. */
export function startWorker(importer: string, name: string, options: WorkerOptions = {}): Worker {
  // The parent's flags, such as `--input-type`, may be wrong for a worker.
  const plain = { execArgv: [], ...options };
  if (!importer.endsWith(".ts")) return new Worker(new URL(`${name}.js`, importer), plain);
  // A worker does not inherit the loader that lets its parent run TypeScript.
  const loader = pathToFileURL(
    createRequire(importer)
      .resolve("tsx/esm/api")
      .replace(/\.cjs$/, ".mjs"),
  );
  const [api, module] = [loader, new URL(`${name}.ts`, importer)].map((url) => `import(${JSON.stringify(url)})`);
  return new Worker(`${api}.then(({ register }) => register()).then(() => ${module});`, { ...plain, eval: true });
}
