import { looksCopiedOrBuilt } from "../file-origin.js";
import { collect, filesHolding } from "./candidates.js";
import { definitionsOf } from "./definitions.js";
import { moduleNameOf } from "./dependants.js";
import { importsOf } from "./imports/imports.js";
import { languageOf } from "./languages/languages.js";
import { byTier, folderOf, isSecondary, nearestFirst } from "./layout.js";
import type { ParsedTree } from "./parsed-tree.js";
import { wholeWord } from "./patterns.js";
import { referencesAt, referencesTo } from "./references.js";
import type { Capped, LocatedDefinition, Reference } from "./symbols.js";
import { blocksUsedBy, isTerraform, usersOfBlock } from "./terraform-references.js";

const MOST_FILES = 300;
const MOST_CALLEES = 100;
/** A name in more files than this is looked for only among the caller's imports. */
const COMMON_NAME = 200;

const familyOf = (path: string) => languageOf(path)?.family;

/** By name, since types are not inferred: a call of another class's method of the same name counts too. */
export async function callersOf(
  tree: ParsedTree,
  definition: LocatedDefinition,
  limit: number,
): Promise<Capped<Reference>> {
  const family = familyOf(definition.path);
  if (isTerraform(definition.path)) return usersOfBlock(tree, definition, limit);
  if (family === "sql" || ["constant", "type", "module"].includes(definition.kind)) {
    return usesOf(tree, definition, limit);
  }
  const isConstructor = /^(?:constructor|__init__|initialize)$/.test(definition.name);
  const name = (isConstructor && definition.container) || definition.name;
  const paths = filesHolding(tree.files, name)
    .map(({ path }) => path)
    .filter((path) => familyOf(path) === family);
  const pattern = wholeWord(name);
  return collect(likeliestFirst(tree, paths, definition.path), { items: limit, files: MOST_FILES }, async (path) => {
    const text = await tree.text(path);
    if (!pattern.test(text)) return [];
    const lines = new Set((await tree.calls(path)).flatMap((call) => (call.name === name ? call.line : [])));
    if (lines.size === 0 || (await meansAnother(tree, path, definition))) return [];
    return referencesAt(tree, path, [...lines].sort((a, b) => a - b).slice(0, limit + 1), text);
  });
}

/** Those that name the defining file come before the rest, or the callers of a common name would be its namesakes'. */
function likeliestFirst(tree: ParsedTree, paths: readonly string[], defining: string): string[] {
  const naming = new Set([defining, ...filesHolding(tree.files, moduleNameOf(defining)).map(({ path }) => path)]);
  const isLikely = (path: string) => naming.has(path) || folderOf(path) === folderOf(defining);
  return byTier(
    nearestFirst(paths, defining),
    (path) => 4 * Number(looksCopiedOrBuilt(path)) + 2 * Number(!isLikely(path)) + Number(isSecondary(path)),
  );
}

/** What is not called, or is called from other languages' strings, is used wherever it is named. */
async function usesOf(
  tree: ParsedTree,
  { name, path, line }: LocatedDefinition,
  limit: number,
): Promise<Capped<Reference>> {
  const { items, partial } = await referencesTo(tree, name, limit + 1);
  const others = items.filter((use) => use.path !== path || use.line !== line);
  return { items: others.slice(0, limit), partial: partial || others.length > limit };
}

/** Whether `path` defines or imports a different function of the same name. */
async function meansAnother(tree: ParsedTree, path: string, definition: LocatedDefinition): Promise<boolean> {
  if (path === definition.path || definition.container) return false;
  const imports = await importsOf(tree, path);
  if (imports.includes(definition.path)) return false;
  const namesakes = await definedIn(tree, [path, ...imports], definition.name);
  return namesakes.some(({ container }) => !container);
}

async function definedIn(tree: ParsedTree, paths: readonly string[], name: string): Promise<LocatedDefinition[]> {
  const found = paths.map(async (path) =>
    (await tree.facts(path)).definitions.filter((other) => other.name === name).map((other) => ({ ...other, path })),
  );
  return (await Promise.all(found)).flat();
}

/** Each name is taken for the nearest definition: in the file, in its imports, or the only one in the language. */
export async function calleesOf(
  tree: ParsedTree,
  caller: LocatedDefinition,
  limit: number,
): Promise<Capped<LocatedDefinition>> {
  if (isTerraform(caller.path)) return blocksUsedBy(tree, caller, limit);
  const calls = (await tree.calls(caller.path)).filter(({ line }) => caller.line <= line && line <= caller.endLine);
  const imports = await importsOf(tree, caller.path);
  const meaningOf = async (name: string): Promise<LocatedDefinition[]> => {
    const own = await definedIn(tree, [caller.path], name);
    const near = own.find(({ container }) => container === caller.container) ?? own[0];
    if (near) return [near];
    const holders = filesHolding(tree.files, name);
    const imported = await definedIn(
      tree,
      holders.map(({ path }) => path).filter((path) => imports.includes(path)),
      name,
    );
    const best = imported.find(({ container }) => !container) ?? imported[0];
    if (best || holders.length > COMMON_NAME) return best ? [best] : [];
    const { items } = await tree.remember(`namesakes\0${name}`, () => definitionsOf(tree, name, COMMON_NAME));
    const family = familyOf(caller.path);
    // Where functions must be imported to be seen, one that is not is a built-in's namesake.
    const needsImport = ({ kind }: LocatedDefinition) =>
      (family === "python" || family === "script") && kind !== "method";
    const kin = items.filter((other) => familyOf(other.path) === family && !needsImport(other));
    const beside = kin.filter(({ path }) => folderOf(path) === folderOf(caller.path));
    return [beside, kin].find(({ length }) => length === 1) ?? [];
  };
  return collect([...new Set(calls.map(({ name }) => name))], { items: limit, files: MOST_CALLEES }, (name) =>
    tree.remember(["callee", caller.path, caller.container, name].join("\0"), () => meaningOf(name)),
  );
}
