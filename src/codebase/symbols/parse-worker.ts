import { parentPort } from "node:worker_threads";
import { NO_FACTS, packFacts } from "./facts.js";
import { languageOf } from "./languages/languages.js";
import { Parsers } from "./parsers.js";

export interface ParseJob {
  readonly path: string;
  readonly content: Uint8Array;
}

function serve(parsers: Parsers): void {
  parentPort?.on("message", async (jobs: readonly ParseJob[]) => {
    const results: Uint8Array[] = [];
    for (const { path, content } of jobs) {
      const language = languageOf(path);
      // A copy, since a small buffer is a view of a larger one, all of which would be sent.
      results.push(new Uint8Array(packFacts(language ? await parsers.facts(language, content) : NO_FACTS)));
    }
    parentPort?.postMessage(results);
  });
}

serve(new Parsers());
