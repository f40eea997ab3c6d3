import type { CodebaseSpec } from "../../codebase/codebase.js";
import { withRepository } from "../repositories/with-repository.js";
import type { Services } from "../services.js";

export interface IndexRequest extends Pick<CodebaseSpec, "signal" | "onProgress"> {
  readonly repo: string;
  readonly rev?: string;
  /** Without it, a file is parsed when it is first asked about. */
  readonly symbols: boolean;
}

export interface IndexReport {
  readonly repo: string;
  readonly commit: string;
  readonly files: number;
  /** How many contents had their words read, and how many were parsed, this time. */
  readonly indexed: number;
  readonly parsed: number;
}

/** Builds or updates the index of one commit. */
export function indexRepository(services: Services, request: IndexRequest): Promise<IndexReport> {
  return withRepository(services, request.repo, async (repository) => {
    const [{ commit }, codebases] = await Promise.all([repository.pin(request.rev), services.codebases()]);
    const done = { words: 0, symbols: 0 };
    const { files } = await codebases.open({
      repository,
      commit,
      symbols: request.symbols ? "now" : "on_demand",
      signal: request.signal,
      onProgress(progress) {
        done[progress.phase] = progress.done;
        request.onProgress?.(progress);
      },
    });
    return { repo: repository.location, commit, files: files.fileCount, indexed: done.words, parsed: done.symbols };
  });
}
