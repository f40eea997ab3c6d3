import type { Import } from "../facts.js";
import { escapePattern } from "../patterns.js";
import type { Definition } from "../symbols.js";

/** Languages of one family call and import each other. */
export type Family = "script" | "python" | "java" | "go" | "rust" | "c" | "csharp" | "ruby" | "terraform" | "sql";

export interface Language {
  /** Names the grammar's file, and is part of the cache's key. */
  readonly name: string;
  readonly family: Family;
  /**
   * A tree-sitter query. A definition is captured under its kind, with `@name` and perhaps `@container`; an import
   * statement as `@import`; the file's package as `@scope`.
   */
  readonly outline: string;
  /** Captures the name of whatever is called as `@call`. */
  readonly calls: string;
  /** Reads the text of the statements that `@import` captured. */
  readImports(statements: readonly string[], text: string): Import[];
  /** The text with the same lines, less what holds no definition. */
  hollow?(text: string): string;
  /** Takes out of the hollow text the definitions that need no parser. */
  skim?(text: string): { readonly rest: string; readonly definitions: readonly Definition[] };
  /** A pattern that every file matches which defines the escaped `name`. It saves parsing the others. */
  mayDefine?(name: string): string;
}

/** The first quoted string of each statement. */
export function quotedSources(statements: readonly string[]): Import[] {
  return statements.flatMap((statement) => {
    const source = /["'`]([^"'`\n]+)["'`]/.exec(statement)?.[1];
    return source ? [{ source, names: [] }] : [];
  });
}

/** Adds the names that `text` reaches through modules that it binds whole, such as `zeros` for `np.zeros`. */
export function withMembers(imports: readonly (Import & { readonly whole?: string })[], text: string): Import[] {
  const members = new Map(imports.flatMap(({ whole }) => (whole ? [[whole, new Set<string>()] as const] : [])));
  if (members.size > 0) {
    const holders = [...members.keys()].sort((a, b) => b.length - a.length).map(escapePattern);
    const use = new RegExp(`(?<![\\w$.])(${holders.join("|")})\\.([\\w$]+)`, "g");
    for (const [, holder = "", name = ""] of text.matchAll(use)) members.get(holder)?.add(name);
  }
  return imports.map(({ source, names, whole = "" }) => ({
    source,
    names: [...names, ...[...(members.get(whole) ?? [])].map((name) => ({ name }))],
  }));
}
