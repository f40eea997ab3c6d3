import { isWithin } from "../../toolchains/folders.js";
import { collect, filesHolding } from "./candidates.js";
import { importsOf } from "./imports/imports.js";
import { cratesOf } from "./imports/rust.js";
import { packagesOf } from "./imports/script-manifests.js";
import { languageOf } from "./languages/languages.js";
import { folderOf, nameOf, nearestFirst } from "./layout.js";
import type { ParsedTree } from "./parsed-tree.js";
import type { Capped } from "./symbols.js";

const MOST_FILES = 400;
const MOST_NAMES = 200;

/** The name by which a file is imported: `cart` for `cart.ts`, `cart/index.ts` and `cart/__init__.py`. */
export function moduleNameOf(path: string): string {
  const stem = nameOf(path).replace(/(?:\.d)?\.[^.]*$/, "");
  if (!/^(?:index|__init__|mod|lib)$/.test(stem) && languageOf(path)?.family !== "terraform") return stem;
  return nameOf(folderOf(path).replace(/\/src$/, ""));
}

/** What else an importer may write to reach the file. */
async function packageNamesOf(tree: ParsedTree, path: string): Promise<string[]> {
  const family = languageOf(path)?.family;
  if (family === "go") return [nameOf(folderOf(path))];
  if (family === "rust") {
    const names = [...(await cratesOf(tree))].flatMap(([name, root]) => (root === path ? name : []));
    return names.length > 0 ? [...names, "crate"] : [];
  }
  const packages = family === "script" ? await packagesOf(tree) : [];
  return [packages.findLast(({ folder }) => isWithin(folder, path))?.name ?? ""];
}

/** The index names the files that hold this one's name or the names that it defines. Their imports decide. */
export async function dependantsOf(tree: ParsedTree, path: string, limit: number): Promise<Capped<string>> {
  const family = languageOf(path)?.family;
  const stem = moduleNameOf(path);
  const { definitions } = await tree.facts(path);
  // An include names its file, so what that defines adds nothing.
  const exported = family === "c" ? [] : definitions.filter(({ container }) => !container).map(({ name }) => name);

  const weights = new Map<string, number>();
  const add = (paths: readonly string[], weight: number) => {
    for (const other of paths) weights.set(other, (weights.get(other) ?? 0) + weight / Math.log2(2 + paths.length));
  };
  const holders = (text: string) => filesHolding(tree.files, text).map((posting) => posting.path);
  add(holders(family === "c" ? `include ${stem}` : stem), 4);
  for (const name of [...new Set(exported)].slice(0, MOST_NAMES)) add(holders(name), 1);
  for (const name of await packageNamesOf(tree, path)) add(holders(name), 1);
  add(tree.layout.inFolder(folderOf(path)), 1);

  const kin = [...weights.keys()].filter((other) => {
    const theirs = languageOf(other)?.family;
    return other !== path && theirs !== undefined && (family === undefined || theirs === family);
  });
  const likeliest = nearestFirst(kin.sort(), path).sort((a, b) => (weights.get(b) ?? 0) - (weights.get(a) ?? 0));
  return collect(likeliest, { items: limit, files: MOST_FILES }, async (other) =>
    (await importsOf(tree, other)).includes(path) ? [other] : [],
  );
}
