import type { Definition } from "../symbols.js";

const NAME = String.raw`(?:"[^"\n]{1,128}"|\x60[^\x60\n]{1,128}\x60|\[[^\]\n]{1,128}\]|[\p{L}_][\p{L}\p{N}_$]{0,127})`;
const MODIFIER = String.raw`(?:or|replace|alter|global|local|temp|temporary|unlogged|virtual|external|foreign|materialized|recursive|constraint|sql|security|invoker|definer|(?:definer|algorithm) ?= ?\S{1,200})`;
const CREATION = new RegExp(
  String.raw`\bcreate\s+(?:${MODIFIER}\s+){0,8}(table|view|function|procedure|proc|trigger|type)\s+(?:if\s+not\s+exists\s+)?((?:${NAME}\.){0,2})(${NAME})`,
  "giu",
);
const NOT_CODE = /--.*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*(?:'|$)/g;
const KIND: Record<string, Definition["kind"]> = { table: "table", view: "table", type: "type" };

/** Dialects differ too much for one grammar, but all of them create things in the same words. */
export function sqlDefinitions(text: string): Definition[] {
  const code = withoutProse(text);
  const lineAt = lineCounter(code);
  const creations = [...code.matchAll(CREATION)];
  return creations.map(({ 1: what = "", 2: schema = "", 3: name = "", index }, position) => {
    const kind = KIND[what.toLowerCase()] ?? "function";
    const statement = code.slice(index, creations[position + 1]?.index).trimEnd();
    const container = unquoted(schema).split(".").at(-2);
    const line = lineAt(index);
    const endLine = lineAt(index + lengthOf(statement, kind));
    return { name: unquoted(name), kind, ...(container ? { container } : {}), line, endLine };
  });
}

/** The routines that are called and the tables that are used. */
export function sqlCalls(text: string): { name: string; line: number }[] {
  const code = withoutProse(text).replace(CREATION, blank);
  const lineAt = lineCounter(code);
  const use =
    /\b(?:call|exec|execute|from|join|into|update|references)\s+(?!function|procedure)(?:\w+\.)?["`[]?(\w+)|\b(\w+) ?\(/gi;
  return [...code.matchAll(use)].map((match) => ({
    name: match[1] ?? match[2] ?? "",
    line: lineAt(match.index + match[0].length),
  }));
}

/** A routine's body holds semicolons of its own. */
function lengthOf(statement: string, kind: Definition["kind"]): number {
  const quote = /\$\w*\$/.exec(statement);
  const lastEnd = () => [...statement.matchAll(/\bend\b/gi)].at(-1)?.index ?? 0;
  const body = quote ? statement.indexOf(quote[0], quote.index + 1) : kind === "function" ? lastEnd() : 0;
  const end = statement.indexOf(";", body);
  return end < 0 ? statement.length : end;
}

const blank = (text: string): string => text.replace(/[^\n]/g, " ");
const withoutProse = (text: string): string => text.replace(NOT_CODE, blank);
const unquoted = (name: string): string => name.replace(/["`[\]]/g, "");

/** For offsets that never go back. */
function lineCounter(text: string): (offset: number) => number {
  let [line, at] = [1, 0];
  return (offset) => {
    for (; at < offset; at++) if (text[at] === "\n") line++;
    return line;
  };
}
