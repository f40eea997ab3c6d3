import { collect, filesHolding } from "./candidates.js";
import { importsOf } from "./imports/imports.js";
import { languageOf } from "./languages/languages.js";
import { folderOf } from "./layout.js";
import type { ParsedTree } from "./parsed-tree.js";
import { escapePattern } from "./patterns.js";
import { referencesAt } from "./references.js";
import type { Capped, Definition, LocatedDefinition, Reference } from "./symbols.js";

const MOST_FILES = 300;
const PREFIXES: ReadonlyMap<string, string> = new Map([
  ["variable", "var"],
  ["locals", "local"],
  ["output", String.raw`module\.[\w-]+(?:\[[^\]]*\])?`],
]);

export const isTerraform = (path: string): boolean => languageOf(path)?.family === "terraform";

/** A name alone says little, since most resources are called `this` or `main`. A reference always has the type too. */
function referenceTo({ container = "", name }: Definition): RegExp {
  const prefix = PREFIXES.get(container) ?? escapePattern(container);
  return new RegExp(String.raw`(?<![\w-])${prefix}\.${escapePattern(name)}(?![\w-])`);
}

/** An output is used by the modules that call its own, and any other block within its own. */
export function usersOfBlock(tree: ParsedTree, block: LocatedDefinition, limit: number): Promise<Capped<Reference>> {
  const isInModule = (path: string) => folderOf(path) === folderOf(block.path);
  const callsModule = async (path: string) => {
    const files = tree.layout.inFolder(folderOf(path)).filter(isTerraform);
    return (await Promise.all(files.map((file) => importsOf(tree, file)))).flat().some(isInModule);
  };
  const isOutput = block.container === "output";
  const paths = filesHolding(tree.files, block.name)
    .map(({ path }) => path)
    .filter((path) => isTerraform(path) && (isOutput || isInModule(path)));
  const pattern = referenceTo(block);
  return collect(paths, { items: limit, files: MOST_FILES }, async (path) => {
    const text = await tree.text(path);
    if (!pattern.test(text) || (isOutput && !(await callsModule(path)))) return [];
    const lines = text.split("\n").flatMap((line, index) => (pattern.test(line) ? index + 1 : []));
    return referencesAt(tree, path, lines.slice(0, limit + 1), text);
  });
}

/** The blocks of its own module that `block` refers to. */
export async function blocksUsedBy(
  tree: ParsedTree,
  block: LocatedDefinition,
  limit: number,
): Promise<Capped<LocatedDefinition>> {
  const body = (await tree.text(block.path))
    .split("\n")
    .slice(block.line - 1, block.endLine)
    .join("\n");
  const paths = tree.layout.inFolder(folderOf(block.path)).filter(isTerraform);
  return collect(paths, { items: limit, files: MOST_FILES }, async (path) =>
    (await tree.facts(path)).definitions
      .filter((other) => other.container !== "output" && referenceTo(other).test(body))
      .map((other) => ({ ...other, path })),
  );
}
