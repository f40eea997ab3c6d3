import { diffArrays } from "diff";
import { splitLines } from "../../codebase/line-window.js";
import { head } from "../../domain/text.js";
import { type ChangedFile, textOf } from "../../policy/changes/change.js";

/** A rewrite past this many lines is shown as one replacement, which bounds the cost of the diff. */
const MAX_EDIT_LENGTH = 2000;
const CONTEXT_LINES = 12;
const LONGEST_LINE = 400;

interface Row {
  readonly mark: " " | "+" | "-";
  /** On head. A removed row has the number of the line that follows it. */
  readonly line: number;
  readonly text: string;
}

export interface Span {
  readonly line: number;
  readonly endLine: number;
}

export interface FileDiff {
  readonly file: ChangedFile;
  readonly rows: readonly Row[];
}

export function diffOf(file: ChangedFile, before = textOf(file.before)): FileDiff {
  const [old, current] = [splitLines(before), splitLines(textOf(file.after))];
  const parts = diffArrays(old, current, { maxEditLength: MAX_EDIT_LENGTH }) ?? [
    { value: old, removed: true, added: false },
    { value: current, removed: false, added: true },
  ];
  const rows: Row[] = [];
  let line = 1;
  for (const { value, added, removed } of parts) {
    for (const text of value)
      rows.push({ mark: added ? "+" : removed ? "-" : " ", line: removed ? line : line++, text });
  }
  return { file, rows };
}

export const changedRows = ({ rows }: FileDiff): Row[] => rows.filter(({ mark }) => mark !== " ");

/** All of `spans`, and the surroundings of other changed lines, numbered as on head so that a model need not count. */
export function showDiff(diff: FileDiff, spans: readonly Span[] = []): string {
  const { file, rows } = diff;
  const shown = new Set<number>();
  const show = ({ line, endLine }: Span) => {
    for (let at = line; at <= endLine; at++) shown.add(at);
  };
  for (const span of spans) show(span);
  const outside = changedRows(diff).filter(({ line }) => !shown.has(line));
  for (const { line } of outside) show({ line: line - CONTEXT_LINES, endLine: line + CONTEXT_LINES });

  const status = file.oldPath === undefined ? file.status : `renamed from ${file.oldPath}`;
  const mode = file.before && file.after && file.before.mode !== file.after.mode ? `, mode ${file.after.mode}` : "";
  const lines = [`## ${file.path} (${status}${mode})`];
  for (const { mark, line, text } of rows) {
    const cut = text.length > LONGEST_LINE ? `${head(text, LONGEST_LINE)}[...]` : text;
    if (shown.has(line)) lines.push(`${mark}${mark === "-" ? "" : line}\t${cut}`);
    else if (lines.at(-1) !== "...") lines.push("...");
  }
  return lines.join("\n");
}
