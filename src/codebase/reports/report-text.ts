import { oneLine } from "../../domain/text.js";
import type { BlamedLines } from "../history/history.js";
import type { Capped, Definition, LocatedDefinition, Reference } from "../symbols/symbols.js";
import type { FileReport } from "./file-report.js";
import type { SymbolReport } from "./symbol-report.js";

const MOST = { outline: 80, imports: 25, blame: 30 };

const span = ({ line, endLine }: { line: number; endLine: number }) =>
  endLine > line ? `${line}-${endLine}` : `${line}`;
const fullName = ({ container, name }: Definition) => (container ? `${container}.${name}` : name);
const located = (definition: LocatedDefinition) =>
  `${definition.path}:${span(definition)} ${definition.kind} ${fullName(definition)}`;
const use = ({ path, line, within, text }: Reference) =>
  `${path}:${line}${within ? ` in ${fullName(within)}` : ""}: ${oneLine(text, 120)}`;
const commitLine = ({ id, at, author, message }: BlamedLines["commit"]) =>
  `${id.slice(0, 10)} ${new Date(at).toJSON()?.slice(0, 10)} ${oneLine(author.name, 40)}: ${oneLine(message.split("\n")[0] ?? "", 100)}`;
const first = <Item>(items: readonly Item[], most: number) => ({
  items: items.slice(0, most),
  partial: items.length > most,
});

function section<Item>(title: string, { items, partial }: Capped<Item>, show: (item: Item) => string): string[] {
  if (items.length === 0) return [];
  return [`${title}${partial ? " (not all)" : ""}:`, ...items.map((item) => `  ${oneLine(show(item), 400)}`)];
}

function list(title: string, { items, partial }: Capped<string>): string[] {
  return items.length === 0 ? [] : [oneLine(`${title}${partial ? " (not all)" : ""}: ${items.join(", ")}`, 3000)];
}

export function describeSymbol({ name, definitions, callers, callees, references }: SymbolReport): string {
  const of = definitions.items.length > 1 ? " of the first" : "";
  const isDefined = definitions.items.length > 0;
  const lines = [
    ...section("Defined", definitions, located),
    ...section(`Callers${of}`, callers, use),
    ...section(`Callees${of}`, callees, located),
    ...section(isDefined ? "Other uses" : "No definition found. Uses", references, use),
  ];
  return lines.join("\n") || `Nothing defines or uses ${oneLine(name, 300)}. Case matters.`;
}

export function describeFile(report: FileReport): string {
  const { path, origin, module, outline, owners } = report;
  // A long outline loses its constants first, and then its members.
  const withoutConstants = outline.filter(({ kind }) => kind !== "constant");
  const shown =
    [outline, withoutConstants].find(({ length }) => length > 0 && length <= MOST.outline) ??
    (withoutConstants.length > 0 ? withoutConstants.filter(({ kind }) => kind !== "method") : outline);
  const items = shown.slice(0, MOST.outline);
  const partners = report.changedWith.map((partner) => `${partner.path} ${Math.round(100 * partner.share)}%`);
  return [
    oneLine(path, 400) + (origin ? ` (${origin})` : ""),
    ...(module ? [`Module: ${oneLine(module.folder, 400)} (${module.toolchain})`] : []),
    ...section(
      "Outline",
      { items, partial: items.length < outline.length },
      (d) => `${span(d)} ${d.kind} ${fullName(d)}`,
    ),
    ...list("Imports", first(report.imports, MOST.imports)),
    ...list("Imported by", report.dependants),
    ...list("Tests", { items: report.tests, partial: false }),
    ...list("Changes with", { items: partners, partial: false }),
    ...list(owners.from === "codeowners" ? "Owners" : "Mostly changed by", { items: owners.owners, partial: false }),
    ...section("Recent commits", { items: report.commits, partial: false }, commitLine),
  ].join("\n");
}

export function describeBlame(blamed: readonly BlamedLines[]): string {
  const lines = section(
    "Lines, as numbered before any edit",
    first(blamed, MOST.blame),
    (part) => `${span(part)} ${commitLine(part.commit)}`,
  );
  return lines.join("\n") || "No commit holds these lines.";
}
