import { decodeText, head, plural } from "../domain/text.js";
import type { Workspace } from "../workspace/workspace.js";

export interface FileMatches {
  readonly path: string;
  readonly lines: readonly string[];
}

export const PER_FILE = 20;
const LONGEST_LINE = 200;
const DETAIL_CHARACTERS = 8000;
const NAMED_FILES = 40;
/** With so few matches, the lines around each often save a read. */
const FEW_MATCHES = 5;
const CONTEXT_LINES = 2;

export async function showMatches(workspace: Workspace, files: readonly FileMatches[], isPartial: boolean) {
  if (isPartial || files.reduce((sum, { lines }) => sum + lines.length, 0) > FEW_MATCHES)
    return describe(files, isPartial);
  return (await Promise.all(files.map((file) => withContext(workspace, file)))).join("\n\n");
}

/** As in grep, a match is `12:text` and a line near one `13-text`. */
async function withContext(workspace: Workspace, { path, lines }: FileMatches): Promise<string> {
  // The file tools do not reach all that ripgrep does, such as an environment's files.
  const content = await workspace.readFile(path).catch(() => undefined);
  const byNumber = new Map(lines.map((line) => [Number.parseInt(line, 10), line]));
  const text = content ? decodeText(content).split("\n", Math.max(...byNumber.keys()) + CONTEXT_LINES) : [];
  for (const match of [...byNumber.keys()]) {
    for (let number = match - CONTEXT_LINES; number <= match + CONTEXT_LINES; number++) {
      const line = text[number - 1]?.trim();
      if (line && !byNumber.has(number)) byNumber.set(number, `${number}-${line}`);
    }
  }
  const shown = [...byNumber].sort(([a], [b]) => a - b).map(([, line]) => head(line, LONGEST_LINE));
  return [path, ...shown].join("\n");
}

/** The more files match, the fewer lines each one shows; past that, only names. */
function describe(files: readonly FileMatches[], isPartial: boolean): string {
  const perFile = Math.min(PER_FILE, Math.max(3, Math.floor(100 / files.length)));
  const blocks: string[] = [];
  let room = DETAIL_CHARACTERS;
  for (const { path, lines } of files) {
    const hidden = `${lines.length - perFile}${lines.length > PER_FILE ? "+" : ""}`;
    const shown = lines.slice(0, perFile).map((line) => head(line, LONGEST_LINE));
    const block = [path, ...shown, ...(lines.length > perFile ? [`[${hidden} more]`] : [])].join("\n");
    room -= block.length;
    if (room < 0) break;
    blocks.push(block);
  }
  const rest = files.slice(blocks.length).map(({ path }) => head(path, LONGEST_LINE));
  if (rest.length > 0) {
    const more = rest.length > NAMED_FILES ? ", ..." : "";
    blocks.push(`Also in ${plural(rest.length, "file")}: ${rest.slice(0, NAMED_FILES).join(", ")}${more}`);
  }
  if (rest.length > 0 || isPartial) blocks.push("Not all matches are shown. Narrow the query, path or glob.");
  return blocks.join("\n\n");
}
