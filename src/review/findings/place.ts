import { splitLines } from "../../codebase/line-window.js";
import type { LocatedDefinition, Symbols } from "../../codebase/symbols/symbols.js";
import { keyOf } from "../../domain/digest.js";
import type { Finding } from "../../domain/review.js";
import type { Tree } from "../../ports/git.js";
import { readText } from "../../toolchains/tree-files.js";
import type { Span } from "../change/file-diff.js";

type Place = Pick<Finding, "fingerprint" | "path" | "line" | "endLine" | "snippet">;

const MOST_LINES = 20;

export const squeezed = (text: string): string => text.replace(/\s+/g, " ").trim();
export const fingerprintOf = (...parts: readonly unknown[]): string => keyOf(...parts).slice(0, 16);

/** Empty for a file that is absent. */
export const linesOf = async (tree: Tree, path: string): Promise<string[]> =>
  splitLines((await readText(tree, path)) ?? "");

/** The outermost first. */
export async function definitionsAround(symbols: Symbols, { path, line }: Pick<Place, "path" | "line">) {
  const around = (await symbols.outline(path)).filter((it) => it.line <= line && line <= it.endLine);
  return around.map((definition): LocatedDefinition => ({ ...definition, path }));
}

/** Wherever `snippet` stands in `lines`, whatever its indentation. */
export function spansOf(snippet: string, lines: readonly string[]): Span[] {
  if (snippet.trim() === "") return [];
  const wanted = snippet.split("\n").map(squeezed);
  const present = lines.map(squeezed);
  return present.flatMap((_, at) =>
    wanted.every((text, offset) => present[at + offset] === text) ? { line: at + 1, endLine: at + wanted.length } : [],
  );
}

/** The fingerprint holds the code and which of its copies in the file is meant, but no line number and no wording. */
export function placeAt(path: string, lines: readonly string[], span: Span): Place {
  const line = Math.max(1, Math.min(span.line, lines.length));
  let endLine = Math.max(line, Math.min(span.endLine, lines.length, line + MOST_LINES - 1));
  // Blank lines could not be found again.
  while (
    endLine < lines.length &&
    lines
      .slice(line - 1, endLine)
      .join("")
      .trim() === ""
  )
    endLine++;
  const snippet = lines.slice(line - 1, endLine).join("\n");
  const copy = spansOf(snippet, lines).findIndex((found) => found.line === line);
  return { fingerprint: fingerprintOf(path, squeezed(snippet), copy), path, line, endLine, snippet };
}

/** Where an earlier finding's code stands now, if it is still there. */
export function relocated(finding: Pick<Finding, "snippet" | "line">, lines: readonly string[]): Span | undefined {
  const distance = ({ line }: Span) => Math.abs(line - finding.line);
  return spansOf(finding.snippet, lines).sort((first, second) => distance(first) - distance(second))[0];
}
