import { dirname } from "node:path";
import { decodeText, head, plural, shellQuote } from "../domain/text.js";
import type { Workspace } from "../workspace/workspace.js";

export interface SearchQuery {
  readonly query: string;
  /** A file or folder, relative to the tree. */
  readonly path?: string;
  readonly glob?: string;
}

interface FileMatches {
  readonly path: string;
  readonly lines: readonly string[];
}

const PER_FILE = 20;
const RAW_LINES = 2500;
const LONGEST_LINE = 200;
const DETAIL_CHARACTERS = 8000;
const NAMED_FILES = 40;
/** With so few matches, the lines around each often save a read. */
const FEW_MATCHES = 5;
const CONTEXT_LINES = 2;
const RIPGREP_ERROR = 2;
const FLAGS = [
  ...["--no-config", "--no-messages", "--hidden", "--no-require-git", "--smart-case", "--crlf"],
  ...["--heading", "--with-filename", "--line-number", "--trim", "--max-columns=300", "--max-columns-preview"],
];

/** Searches the tree as it is now, in the sandbox. The query matches both as it stands and as a regular expression. */
export async function searchCode(
  workspace: Workspace,
  search: SearchQuery,
  signal: AbortSignal,
): Promise<{ readonly text: string } | { readonly problem: string }> {
  // Loaded late: the package throws on a platform that it has no binary for.
  const { rgPath } = await import("@vscode/ripgrep");
  const runtimes = [{ readable: [dirname(rgPath)], path: [], variables: {} }];
  const ripgrep = (patterns: string[]) =>
    workspace.exec({ script: script(rgPath, patterns, search), runtimes, timeoutSeconds: 60, scansTree: true, signal });

  const literal = search.query.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&").replace(/\r?\n/g, "\\r?\\n");
  let result = await ripgrep([search.query, literal]);
  if (result.exitCode === RIPGREP_ERROR) result = await ripgrep([literal]);
  if (result.stoppedBy) return { problem: `The search hit the ${result.stoppedBy} limit. Narrow it with path.` };
  const files = parse(result.output);
  const matches = files.reduce((sum, { lines }) => sum + lines.length, 0);
  if (matches > 0 && matches <= FEW_MATCHES) {
    return { text: (await Promise.all(files.map((file) => withContext(workspace, file)))).join("\n\n") };
  }
  if (files.length > 0) return { text: describe(files, result.output.split("\n").length > RAW_LINES) };
  if (result.exitCode > 1 && result.output.trim()) return { problem: head(result.output.trim(), 600) };
  return { text: "No matches." };
}

function script(program: string, patterns: readonly string[], { query, path = ".", glob }: SearchQuery): string {
  const words = [
    program,
    ...FLAGS,
    `--max-count=${PER_FILE + 1}`,
    ...(/\n|\\n/.test(query) ? ["--multiline"] : []),
    ...[...(glob ? [glob] : []), "!.git", "!node_modules"].map((pattern) => `--glob=${pattern}`),
    ...patterns.map((pattern) => `--regexp=${pattern}`),
    "--",
    path.startsWith("/") || path === "." ? path : `./${path}`,
  ];
  return [
    `test -e ${shellQuote(words.at(-1) ?? ".")} || { echo 'There is no such path.'; exit 3; }`,
    `${words.map(shellQuote).join(" ")} | head -n ${RAW_LINES}`,
    "exit ${PIPESTATUS[0]}",
  ].join("\n");
}

/** Files by name, since ripgrep's threads finish in any order. */
function parse(output: string): FileMatches[] {
  return output
    .replaceAll("\r\n", "\n")
    .split("\n\n")
    .map((block) => {
      const [path = "", ...lines] = block.split("\n");
      return { path: path.replace(/^\.\//, ""), lines: lines.filter((line) => /^\d+:/.test(line)) };
    })
    .filter(({ lines }) => lines.length > 0)
    .sort((a, b) => (a.path < b.path ? -1 : 1));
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
