import { head } from "../../domain/text.js";
import { collect, filesHolding } from "./candidates.js";
import { languageOf } from "./languages/languages.js";
import { byTier, isSecondary } from "./layout.js";
import type { ParsedTree } from "./parsed-tree.js";
import { routePattern, wholeWord } from "./patterns.js";
import type { Capped, Definition, Reference } from "./symbols.js";

const MOST_FILES = 2000;
const LONGEST_LINE = 200;

/** Every line that holds the name, its definition's too. Code comes first, then its tests, then other files. */
export async function referencesTo(tree: ParsedTree, name: string, limit: number): Promise<Capped<Reference>> {
  const route = name.startsWith("/") ? routePattern(name) : undefined;
  const holders = filesHolding(tree.files, route?.fixedText ?? name).map(({ path }) => path);
  const paths = byTier(holders, (path) => (languageOf(path) ? Number(isSecondary(path)) : 2));
  const pattern = route?.pattern ?? wholeWord(name, (await isSqlName(tree, name, paths)) ? "i" : "");
  return collect(paths, { items: limit, files: MOST_FILES }, async (path) => {
    const text = await tree.text(path);
    if (!pattern.test(text)) return [];
    const lines = text.split("\n").flatMap((line, index) => (pattern.test(line) ? index + 1 : []));
    return referencesAt(tree, path, lines.slice(0, limit + 1), text);
  });
}

/** SQL ignores case, so its names are written in either wherever they are used. */
async function isSqlName(tree: ParsedTree, name: string, paths: readonly string[]): Promise<boolean> {
  const scripts = paths.filter((path) => languageOf(path)?.family === "sql");
  const { items } = await collect(scripts, { items: 1, files: MOST_FILES }, async (path) =>
    (await tree.facts(path)).definitions.filter((definition) => definition.name.toLowerCase() === name.toLowerCase()),
  );
  return items.length > 0;
}

export async function referencesAt(
  tree: ParsedTree,
  path: string,
  lines: readonly number[],
  text: string,
): Promise<Reference[]> {
  if (lines.length === 0) return [];
  const { definitions } = await tree.facts(path);
  const texts = text.split("\n");
  return lines.map((line) => {
    const within: Definition | undefined = definitions.findLast(
      (around) => around.line <= line && line <= around.endLine,
    );
    return { path, line, text: head(texts[line - 1]?.trim() ?? "", LONGEST_LINE), ...(within ? { within } : {}) };
  });
}
