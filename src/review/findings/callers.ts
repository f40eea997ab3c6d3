import { folderOf } from "../../codebase/symbols/layout.js";
import type { LocatedDefinition, Reference, Symbols } from "../../codebase/symbols/symbols.js";
import { isTestOrDocs } from "../../policy/changes/sensitive.js";

/** Elsewhere a file sees the names of its folder without importing them. */
const MUST_IMPORT = /\.(?:[cm]?[jt]sx?|py)$/;
const MOST_CALLS = 30;
/** With this many sure callers, a guess is not worth its room. */
const ENOUGH_SURE = 2;

export interface Caller extends Reference {
  /** Its file can see the definition. Otherwise only the name agrees, as it may for a method of a passed object. */
  readonly isSure: boolean;
}

/** Whether code in `path` can name what `other` defines. */
export async function sees(symbols: Symbols, path: string, other: string): Promise<boolean> {
  if (path === other || (!MUST_IMPORT.test(path) && folderOf(path) === folderOf(other))) return true;
  return (await symbols.importsOf(path)).includes(other);
}

/** The sure ones first, and of those the product's before the tests'. */
export async function likelyCallers(symbols: Symbols, definition: LocatedDefinition): Promise<Caller[]> {
  const { items } = await symbols.callersOf(definition, MOST_CALLS);
  const all = await Promise.all(
    items.map(async (call) => ({ ...call, isSure: await sees(symbols, call.path, definition.path) })),
  );
  all.sort((first, second) => Number(isTestOrDocs(first.path)) - Number(isTestOrDocs(second.path)));
  const sure = all.filter(({ isSure }) => isSure);
  const hasEnough = sure.filter(({ path }) => !isTestOrDocs(path)).length >= ENOUGH_SURE;
  return hasEnough ? sure : [...sure, ...all.filter(({ isSure }) => !isSure)];
}
