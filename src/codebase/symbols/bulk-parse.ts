import { once } from "node:events";
import { availableParallelism } from "node:os";
import { setImmediate as pause } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import { isErrorOfKind } from "../../domain/errors.js";
import type { Repository } from "../../ports/git.js";
import type { LexicalView } from "../index/lexical-view.js";
import { startWorker } from "../index/start-worker.js";
import type { FactCache, FactKey } from "./fact-cache.js";
import { languageOf } from "./languages/languages.js";
import type { ParseJob } from "./parse-worker.js";

const MOST_THREADS = 8;
const FILES_A_THREAD = 1000;
const BATCH = 64;
/** A file with more terms is past the parser's limit in bytes too, so it is not even read. */
const MOST_TERMS = 1024 * 1024;

export interface BulkOptions {
  readonly signal?: AbortSignal | undefined;
  onProgress?(done: number, total: number): void;
}

/** Where a view's files come from. */
export interface Origin {
  readonly repository: Pick<Repository, "changedFiles">;
  readonly commit: string;
}

export interface UnparsedFile extends FactKey {
  readonly path: string;
}

export function factKeyOf(files: LexicalView, path: string): FactKey | undefined {
  const language = languageOf(path)?.name;
  const file = language === undefined ? undefined : files.file(path);
  return language && file && file.length > 0 && file.length < MOST_TERMS ? { blob: file.blob, language } : undefined;
}

/** The paths that may be unparsed: those that differ from the last complete commit, or else all. */
export async function pathsToCheck(files: LexicalView, { repository, commit }: Origin, complete: string | undefined) {
  if (complete === undefined) return files.paths();
  const paths: string[] = [];
  try {
    const batches = complete === commit ? [] : repository.changedFiles(complete, commit);
    for await (const batch of batches) for (const { path } of batch) paths.push(path);
    return paths;
  } catch (error) {
    if (!isErrorOfKind(error, "git")) throw error;
    return files.paths();
  }
}

/** One path for each content that the cache lacks. */
export async function unparsedFiles(
  files: LexicalView,
  paths: Iterable<string>,
  cache: FactCache,
  signal: AbortSignal,
) {
  const missing = new Map<string, UnparsedFile>();
  let seen = 0;
  for (const path of paths) {
    const key = factKeyOf(files, path);
    if (key && !cache.has(key)) missing.set(key.blob + key.language, { ...key, path });
    if (++seen % 2000 === 0) await pause(undefined, { signal });
  }
  return [...missing.values()];
}

/** Each batch is stored as it arrives, so a kill loses little. */
export async function parseOnThreads(
  missing: readonly UnparsedFile[],
  files: LexicalView,
  cache: FactCache,
  { signal, onProgress }: BulkOptions,
): Promise<void> {
  let [next, done] = [0, 0];
  const readBatch = async () => {
    const batch = missing.slice(next, next + BATCH);
    next += batch.length;
    // Another process, or a question, may have come first.
    const wanted = batch.filter((file) => !cache.has(file));
    const contents = await Promise.all(wanted.map(({ path }) => files.read(path)));
    const jobs = wanted.flatMap((file, index) => (contents[index] ? [{ ...file, content: contents[index] }] : []));
    return { size: batch.length, jobs };
  };

  const feed = async (worker: Worker) => {
    for (let batch = await readBatch(); batch.size > 0; ) {
      const { jobs, size } = batch;
      const answer = once(worker, "message", { signal }) as Promise<[Uint8Array[]]>;
      worker.postMessage(jobs.map(({ path, content }): ParseJob => ({ path, content: new Uint8Array(content) })));
      const [[results], following] = await Promise.all([answer, readBatch()]);
      cache.put(jobs.flatMap((job, index) => (results[index] ? [{ ...job, packed: results[index] }] : [])));
      done += size;
      onProgress?.(done, missing.length);
      batch = following;
    }
  };

  const count = Math.min(MOST_THREADS, availableParallelism(), Math.ceil(missing.length / FILES_A_THREAD));
  const workers = Array.from({ length: count }, () => startWorker(import.meta.url, "parse-worker"));
  // An error between two batches has no listener yet, and would end the process.
  const failure = Promise.race(workers.map((worker) => new Promise((_, reject) => worker.on("error", reject))));
  try {
    await Promise.race([Promise.all(workers.map(feed)), failure]);
  } finally {
    next = missing.length;
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
