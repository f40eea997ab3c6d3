import { collect, filesHolding } from "./candidates.js";
import { languageOf } from "./languages/languages.js";
import { isSecondary, nameOf } from "./layout.js";
import type { ParsedTree } from "./parsed-tree.js";
import { parsableText } from "./parsers.js";
import { escapePattern, wholeWord } from "./patterns.js";
import type { Capped, Definition, LocatedDefinition } from "./symbols.js";

const MOST_FILES = 4000;
/** What Terraform's references call the blocks that define them. */
const CONTAINERS: ReadonlyMap<string, string> = new Map([
  ["var", "variable"],
  ["local", "locals"],
]);

/** `written` may be qualified, as in `Cart.total`, `Cart::total`, `Cart#total` or `cart.py`'s `cart.total`. */
export async function definitionsOf(
  tree: ParsedTree,
  written: string,
  limit: number,
): Promise<Capped<LocatedDefinition>> {
  const [name = "", qualifier] = written.split(/\.|::|(?<=\w)#/).reverse();
  const container = CONTAINERS.get(qualifier ?? "") ?? qualifier;
  const lowerName = name.toLowerCase();
  const isNamedAfter = (path: string, word = "") => nameOf(path).split(".")[0]?.toLowerCase() === word.toLowerCase();
  const paths = filesHolding(tree.files, container ? `${container} ${name}` : name)
    .concat(container ? filesHolding(tree.files, name).filter(({ path }) => isNamedAfter(path, container)) : [])
    .filter(({ path }) => languageOf(path))
    .map(({ path, count }) => ({
      path,
      count,
      tier: 2 * Number(isSecondary(path)) - Number(isNamedAfter(path, name)),
    }))
    .sort((a, b) => a.tier - b.tier || b.count - a.count)
    .map(({ path }) => path);

  return collect([...new Set(paths)], { items: limit, files: MOST_FILES }, async (path) => {
    const isSql = languageOf(path)?.family === "sql";
    const fits = (definition: Definition) =>
      (isSql ? definition.name.toLowerCase() === lowerName : definition.name === name) &&
      (!container || (definition.container ? definition.container === container : isNamedAfter(path, container)));
    const facts =
      tree.source.known(tree.files, path) ?? ((await mayDefine(tree, path, name)) && (await tree.facts(path)));
    return facts ? facts.definitions.filter(fits).map((definition) => ({ ...definition, path })) : [];
  });
}

/** Reading is far cheaper than parsing. It never rules out a file that parsing would accept. */
async function mayDefine(tree: ParsedTree, path: string, name: string): Promise<boolean> {
  const language = languageOf(path);
  if (!language || language.family === "sql") return true;
  const text = parsableText((await tree.files.read(path)) ?? new Uint8Array());
  // That it has no symbols is worth storing, so that it is not read again.
  if (text === undefined) return true;
  const pattern = language.mayDefine ? new RegExp(language.mayDefine(escapePattern(name)), "m") : wholeWord(name);
  return pattern.test(language.hollow?.(text) ?? text);
}
