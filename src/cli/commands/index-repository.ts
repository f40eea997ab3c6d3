import { type IndexReport, indexRepository } from "../../app/search/index-repository.js";
import { plural } from "../../domain/text.js";
import { indexBar } from "../index-bar.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { withProgress } from "../task-progress.js";
import { print, printable, printJson } from "../terminal.js";

interface IndexOptions extends GlobalOptions {
  readonly repo: string;
  readonly rev?: string;
  readonly symbols: boolean;
}

export function runIndex(options: IndexOptions): Promise<void> {
  const { repo, rev, symbols } = options;
  return invoke(options, async ({ services, signal }) => {
    const report = await withProgress(signal, ({ onProgress }) => {
      onProgress?.("Reading the repository");
      const show = indexBar((text) => onProgress?.(text));
      return indexRepository(services, { repo, rev, symbols, signal, onProgress: show });
    });
    if (options.json) printJson(report);
    else print(summaryOf(report));
  });
}

function summaryOf({ repo, commit, files, indexed, parsed }: IndexReport): string {
  const work = indexed + parsed > 0 ? `${indexed} newly read, ${parsed} newly parsed` : "nothing new to read";
  return `${printable(repo)} is indexed at ${commit.slice(0, 12)}: ${plural(files, "file")}, ${work}.`;
}
