import type { Formats, Table } from "../../domain/evaluation-tables.js";
import { oneLine } from "../../domain/text.js";
import { dollars, duration, indent, printable, type Style } from "../terminal.js";

const WIDEST_CELL = 48;

export const FORMATS: Formats = { usd: dollars, ms: duration };

/** The last column is never cut. */
export function tableView({ head, rows }: Table, style: Style): string {
  const cells = [...(head ? [head] : []), ...rows].map((row) =>
    row.map((text, column) => oneLine(printable(text), column === row.length - 1 ? 200 : WIDEST_CELL)),
  );
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  return cells
    .map((row) => row.map((text, column) => text.padEnd(widths[column] ?? 0)).join("  "))
    .map((line, index) => (head && index === 0 ? style.dim(line.trimEnd()) : line.trimEnd()))
    .join("\n");
}

export const tableSection = (title: string, table: Table, style: Style): string =>
  `${style.bold(title)}\n${indent(tableView(table, style))}`;
