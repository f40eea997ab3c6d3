import type { StructuredPatchHunk } from "diff";
import type { ProofHunk } from "../../src/domain/proof.js";

export interface DiffLine {
  readonly kind: "same" | "added" | "removed" | "gap";
  readonly before?: number;
  readonly after?: number;
  readonly text: string;
  /** On the last line of a run of changed ones: what the proof found of that run. */
  readonly support: ProofHunk[];
}

/** A file's lines to draw. The proof makes its own diff, so each of its hunks goes to the nearest run of changes. */
export function diffLines(hunks: readonly StructuredPatchHunk[], proven: readonly ProofHunk[]): DiffLine[] {
  const rows: DiffLine[] = [];
  const changes: { start: number; end: number; last: DiffLine }[] = [];
  for (const { oldStart, newStart, lines } of hunks) {
    let [before, after] = [oldStart, newStart];
    if (rows.length > 0) rows.push({ kind: "gap", text: "", support: [] });
    for (const line of lines.filter((each) => !each.startsWith("\\"))) {
      const kind = line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : "same";
      const start = after;
      const row: DiffLine = {
        kind,
        before: kind === "added" ? undefined : before++,
        after: kind === "removed" ? undefined : after++,
        text: line.slice(1).replace(/\r$/, ""),
        support: [],
      };
      const open = changes.at(-1);
      if (kind !== "same" && open && open.last === rows.at(-1)) Object.assign(open, { end: start, last: row });
      else if (kind !== "same") changes.push({ start, end: start, last: row });
      rows.push(row);
    }
  }
  for (const hunk of changes.length > 0 ? proven : []) {
    const distance = ({ start, end }: (typeof changes)[number]) => Math.max(0, start - hunk.line, hunk.line - end);
    changes.reduce((nearest, each) => (distance(each) < distance(nearest) ? each : nearest)).last.support.push(hunk);
  }
  return rows;
}
