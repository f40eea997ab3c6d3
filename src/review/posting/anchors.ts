import type { Finding } from "../../domain/review.js";
import type { Anchor, LineSuggestion } from "../../ports/forge-reviewing.js";

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const ESCAPES: Readonly<Record<string, string>> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

interface ShownLine extends Pick<Anchor, "line" | "oldLine"> {
  readonly text: string;
}

/** By path on head: the lines that each hunk shows of the new file. */
export type ShownLines = ReadonlyMap<string, { readonly oldPath: string; readonly hunks: readonly ShownLine[][] }>;

export interface Placement extends Anchor {
  /** Only if the forge can apply it from this anchor. */
  readonly suggestion?: LineSuggestion;
}

/** Reads git's unified diff. A hunk is read by its counts, since a line of code can look like a header. */
export function shownLinesOf(diff: string): ShownLines {
  const files = new Map<string, { oldPath: string; hunks: ShownLine[][] }>();
  const rows = diff.split("\n").values();
  let oldPath: string | undefined;
  let hunks: ShownLine[][] = [];
  for (let row = rows.next(); !row.done; row = rows.next()) {
    const header = HUNK.exec(row.value);
    if (header) hunks.push(readHunk(header, rows));
    else if (row.value.startsWith("--- ")) oldPath = pathIn(row.value);
    else if (row.value.startsWith("+++ ")) {
      const path = pathIn(row.value);
      hunks = [];
      if (path !== undefined) files.set(path, { oldPath: oldPath ?? path, hunks });
    }
  }
  return files;
}

function readHunk([, oldStart, oldCount = "1", start, count = "1"]: RegExpExecArray, rows: Iterator<string>) {
  const shown: ShownLine[] = [];
  let [oldLine, line] = [Number(oldStart), Number(start)];
  const [oldEnd, end] = [oldLine + Number(oldCount), line + Number(count)];
  while (oldLine < oldEnd || line < end) {
    const { done, value } = rows.next();
    if (done) break;
    const text = value.slice(1).replace(/\r$/, "");
    if (value.startsWith("-")) oldLine++;
    else if (value.startsWith("+")) shown.push({ line: line++, text });
    else if (!value.startsWith("\\")) shown.push({ line: line++, oldLine: oldLine++, text });
  }
  return shown;
}

/** Git ends a name that has a space with a tab, and quotes an unusual one as C would, byte by byte. */
function pathIn(header: string): string | undefined {
  const name = header.slice(4).replace(/\t$/, "");
  if (name === "/dev/null") return undefined;
  if (!name.startsWith('"')) return name.slice(2);
  const bytes = Buffer.from(name.slice(3, -1))
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString();
}

/** The first of the finding's lines that the diff shows. Undefined if there is none, or it is about a whole file. */
export function placementOf(
  { path, line, endLine, snippet, suggestion }: Pick<Finding, "path" | "line" | "endLine" | "snippet" | "suggestion">,
  shown: ShownLines,
): Placement | undefined {
  const file = snippet === "" ? undefined : shown.get(path);
  for (const hunk of file?.hunks ?? []) {
    const first = hunk.find((each) => each.line >= line && each.line <= endLine);
    if (!file || !first) continue;
    const anchor = { path, oldPath: file.oldPath, line: first.line, oldLine: first.oldLine };
    if (!suggestion) return anchor;
    const replaced = hunk.filter((each) => each.line >= suggestion.line && each.line <= suggestion.endLine);
    const within = replaced.find((each) => each.line >= line && each.line <= endLine);
    if (!within || replaced.length !== suggestion.endLine - suggestion.line + 1) return anchor;
    const original = replaced.map(({ text }) => text);
    return {
      ...anchor,
      line: within.line,
      oldLine: within.oldLine,
      suggestion: { line: suggestion.line, original, replacement: suggestion.replacement },
    };
  }
  return undefined;
}
