import { isWithin } from "../../toolchains/folders.js";
import type { Codebase } from "../codebase.js";
import type { Capped, LocatedDefinition, Reference } from "../symbols/symbols.js";

const MOST = { definitions: 12, callers: 20, callees: 20, references: 15, narrowed: 500 };
const NONE = { items: [], partial: false };

export interface SymbolReport {
  readonly name: string;
  readonly definitions: Capped<LocatedDefinition>;
  /** Of the first definition. */
  readonly callers: Capped<Reference>;
  readonly callees: Capped<LocatedDefinition>;
  /** The lines that hold the name and are not listed above. */
  readonly references: Capped<Reference>;
}

/** With `place`, a file or folder, only the definitions there count. */
export async function symbolReport({ symbols }: Codebase, written: string, place?: string): Promise<SymbolReport> {
  const name = written.trim().replace(/\(\)$/, "");
  const all = name.startsWith("/") ? NONE : await symbols.definitionsOf(name, place ? MOST.narrowed : MOST.definitions);
  const there = all.items.filter(({ path }) => !place || isWithin(place, path));
  const definitions = capped(there, MOST.definitions, all.partial);
  const [first] = definitions.items;
  const [callers, callees] = first
    ? await Promise.all([symbols.callersOf(first, MOST.callers), symbols.calleesOf(first, MOST.callees)])
    : [NONE, NONE];
  // Where callers were left out, the other uses would be mostly these.
  // Without its type, a Terraform resource's name would find every other `this`.
  if (callers.items.length === MOST.callers || first?.kind === "resource")
    return { name, definitions, callers, callees, references: NONE };

  const listed = new Set([...all.items, ...callers.items].map(({ path, line }) => `${line} ${path}`));
  const uses = await symbols.referencesTo(first?.name ?? name, MOST.references + listed.size);
  const others = uses.items.filter(({ path, line }) => !listed.has(`${line} ${path}`));
  return { name, definitions, callers, callees, references: capped(others, MOST.references, uses.partial) };
}

function capped<Item>(items: readonly Item[], most: number, partial: boolean): Capped<Item> {
  return { items: items.slice(0, most), partial: partial || items.length > most };
}
