import { type SearchAnswer, search } from "../../app/search/search.js";
import { PullwrightError } from "../../domain/errors.js";
import { decodeText } from "../../domain/text.js";
import { indexBar } from "../index-bar.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { withProgress } from "../task-progress.js";
import { print, printJson, type Style, styleFor } from "../terminal.js";
import { rankedFilesView, relatedView } from "../views/working-set.js";

interface SearchOptions extends GlobalOptions {
  readonly repo: string;
  readonly rev?: string;
  readonly limit: number;
}

const LONGEST_INPUT = 512 * 1024;

export async function searchFiles(argument: string, options: SearchOptions): Promise<void> {
  const text = argument === "-" ? await readInput() : argument;
  if (!text.trim()) {
    throw new PullwrightError("usage", "There is nothing to search for.", "Give a ticket, a sentence or a name.");
  }
  const { repo, rev, limit } = options;
  return invoke(options, async ({ services, signal }) => {
    const found = await withProgress(signal, (watching) =>
      search(services, { repo, rev, text, limit }, { ...watching, onProgress: indexBar(watching.onProgress) }),
    );
    const answer = services.redactor.deep(found);
    const { files: results, related, commit, editsLeftOut } = answer;
    if (options.json) printJson({ results, related, commit, editsLeftOut });
    else print(answerView(answer, styleFor(process.stdout)));
  });
}

/** Stops just past the limit, so that an endless input is refused at once. */
async function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LONGEST_INPUT) {
      const cure = "Search for the part that matters.";
      throw new PullwrightError("usage", `Standard input is larger than ${LONGEST_INPUT / 1024} KB.`, cure);
    }
  }
  return decodeText(Buffer.concat(chunks));
}

function answerView({ files, related, editsLeftOut }: SearchAnswer, style: Style): string {
  return [
    files.length > 0 ? rankedFilesView(files, style) : "No file matches.",
    ...(related.length > 0 ? [`${style.bold("Related")}\n${relatedView(related, style)}`] : []),
    ...(editsLeftOut ? [style.dim("Uncommitted edits were not searched: the working tree is too large.")] : []),
  ].join("\n\n");
}
