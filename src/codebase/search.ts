import { dirname } from "node:path";
import picomatch from "picomatch";
import { head, shellQuote } from "../domain/text.js";
import type { Workspace } from "../workspace/workspace.js";
import { type FileMatches, PER_FILE, showMatches } from "./search-view.js";

export interface SearchQuery {
  readonly query: string;
  /** A file or folder, relative to the tree. */
  readonly path?: string;
  readonly glob?: string;
}

const RAW_LINES = 2500;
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
  const files = merged(parse(result.output), search.glob);
  const isPartial = result.output.split("\n").length > RAW_LINES;
  if (files.length > 0) return { text: await showMatches(workspace, files, isPartial) };
  if (result.exitCode > 1 && result.output.trim()) return { problem: head(result.output.trim(), 600) };
  return { text: "No matches." };
}

function script(program: string, patterns: readonly string[], { query, path = ".", glob }: SearchQuery): string {
  const ripgrep = [
    program,
    ...FLAGS,
    `--max-count=${PER_FILE + 1}`,
    ...(/\n|\\n/.test(query) ? ["--multiline"] : []),
    ...[...(glob ? [glob] : []), "!.git", "!node_modules"].map((pattern) => `--glob=${pattern}`),
    ...patterns.map((pattern) => `--regexp=${pattern}`),
    "--",
  ]
    .map(shellQuote)
    .join(" ");
  const place = shellQuote(path.startsWith("/") || path === "." ? path : `./${path}`);
  return [
    `test -e ${place} || { echo 'There is no such path.'; exit 3; }`,
    `{ ${ripgrep} ${place}; status=$?; echo`,
    // Ripgrep skips what .gitignore names even if it is committed, unless it is given the very file.
    `git --literal-pathspecs ls-files -z --cached --ignored --exclude-standard -- ${place} 2>/dev/null |`,
    `  grep -zvE '(^|/)node_modules/' | xargs -0r bash --norc -c '"$@"; echo' - ${ripgrep} 2>/dev/null`,
    `exit $status; } | head -n ${RAW_LINES}`,
    "exit ${PIPESTATUS[0]}",
  ].join("\n");
}

/** Ripgrep applies no glob to a file that it is given. */
function globFilter(glob: string | undefined): (path: string) => boolean {
  if (!glob) return () => true;
  const pattern = glob.replace(/^!/, "").replace(/\/$/, "");
  const rooted = pattern.includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`;
  const matches = picomatch([rooted, `${rooted}/**`], { dot: true, noextglob: true, nonegate: true });
  return (path) => matches(path) !== glob.startsWith("!");
}

function parse(output: string): FileMatches[] {
  return output
    .replaceAll("\r\n", "\n")
    .trimStart()
    .split(/\n\n+/)
    .map((block) => {
      const [path = "", ...lines] = block.split("\n");
      return { path, lines: lines.filter((line) => /^\d+:/.test(line)) };
    })
    .filter(({ lines }) => lines.length > 0);
}

/** By name, since ripgrep's threads finish in any order. The first pass writes `./` before each path, and the second does not. */
function merged(found: readonly FileMatches[], glob: string | undefined): FileMatches[] {
  const isWanted = globFilter(glob);
  const wanted = found.filter(({ path }) => /^\.?\//.test(path) || isWanted(path));
  const byPath = new Map(wanted.map(({ path, lines }) => [path.replace(/^\.\//, ""), lines]));
  return Array.from(byPath, ([path, lines]) => ({ path, lines })).sort((a, b) => (a.path < b.path ? -1 : 1));
}
