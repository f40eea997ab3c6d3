export type CsvCell = string | number | boolean | null | undefined;

/** Without it, Excel reads UTF-8 as the machine's own code page. */
export const CSV_BOM = "\uFEFF";

/** What a spreadsheet would evaluate, after any blanks that it skips. Some also take the full-width signs. */
const FORMULA = /^[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠]|^[\t\r\n]/u;
/** Where a cell would begin for a spreadsheet that splits on semicolons or tabs, and so ignores our quotes. */
const FORMULA_WITHIN = /([;\t\r\n])(?=[ "]*[=+\-@])/g;

/** One line of RFC 4180. Text that a spreadsheet would take for a formula gets an apostrophe before it. */
export function csvLine(cells: readonly CsvCell[]): string {
  return `${cells.map(csvCell).join(",")}\r\n`;
}

function csvCell(cell: CsvCell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = (FORMULA.test(cell) ? `'${cell}` : cell).replace(FORMULA_WITHIN, "$1'");
  return /[",;\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
