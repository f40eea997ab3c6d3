import { posix } from "node:path";
import type { Facts } from "../facts.js";
import { languageOf } from "../languages/languages.js";
import { folderOf } from "../layout.js";
import type { ParsedTree } from "../parsed-tree.js";
import { wordsIn } from "../patterns.js";

/** For a language that imports whole packages: the files in sight whose names the importer uses. */
export type ScopeResolver = (tree: ParsedTree, importer: string, facts: Facts) => Promise<string[]>;

const MOST_IN_A_PACKAGE = 500;
const typeNamesIn = async (tree: ParsedTree, path: string) =>
  [...wordsIn(await tree.text(path))].filter((word) => /^\p{Lu}/u.test(word));

export const javaImports: ScopeResolver = async (tree, importer, { imports, scope }) => {
  const fileOf = (name: string) => tree.layout.endingWith(`${name.replaceAll(".", "/")}.java`, importer)[0];
  // `a.b.Outer.Inner` and `a.b.Outer.member` both lie in `a/b/Outer.java`.
  const named = imports.map(({ source }) => fileOf(/^.*?\.\p{Lu}[^.]*/u.exec(source)?.[0] ?? source));
  const packages = imports.flatMap(({ source }) => (source.endsWith(".*") ? source.slice(0, -2) : []));
  const explicit = new Set(imports.map(({ source }) => source.split(".").at(-1)));
  const used = (await typeNamesIn(tree, importer))
    .filter((name) => !explicit.has(name))
    .map(
      (name) =>
        tree.first([`${folderOf(importer)}/${name}.java`]) ??
        [...(scope ? [scope] : []), ...packages].map((owner) => fileOf(`${owner}.${name}`)).find(Boolean),
    );
  return [...named, ...used].filter((path) => path !== undefined);
};

/** A type is looked for in the files named after it, as the language's convention has it. */
export const csharpImports: ScopeResolver = async (tree, importer, { imports, scope = "" }) => {
  const used = new Set(imports.map(({ source }) => source));
  const found: string[] = [];
  for (const name of await typeNamesIn(tree, importer)) {
    for (const path of tree.layout.named(`${name}.cs`).slice(0, MOST_IN_A_PACKAGE)) {
      const theirs = (await tree.facts(path)).scope;
      const encloses = theirs === undefined || `${scope}.`.startsWith(`${theirs}.`);
      if (encloses || used.has(theirs) || used.has(`${theirs}.${name}`)) found.push(path);
    }
  }
  return found;
};

export const goImports: ScopeResolver = async (tree, importer, { imports }) => {
  const text = (await tree.text(importer)).replace(/^[ \t]*\/\/.*/gm, "");
  const qualified = new Set(text.match(/(?<=\w\.)\p{Lu}[\p{L}\p{N}_]*/gu));
  const modules = await goModules(tree);
  const isTest = (path: string) => path.endsWith("_test.go");
  const filesIn = (folder: string, withTests: boolean) =>
    tree.layout
      .inFolder(folder)
      .filter((path) => path.endsWith(".go") && (withTests || !isTest(path)))
      .slice(0, MOST_IN_A_PACKAGE);
  const defining = async (folder: string, names: ReadonlySet<string>, withTests: boolean) => {
    const found = filesIn(folder, withTests).map(async (path) => {
      const { definitions } = await tree.facts(path);
      return definitions.some(({ name, container }) => !container && names.has(name)) ? [path] : [];
    });
    return (await Promise.all(found)).flat();
  };
  const own = wordsIn(text.replace(/\.\w+/g, ""));
  for (const special of ["_", "init", "main"]) own.delete(special);
  const found = await defining(folderOf(importer), own, isTest(importer));
  for (const { source } of imports) {
    const module = modules.find(({ name }) => `${source}/`.startsWith(`${name}/`));
    if (!module) continue;
    const folder = posix.join(module.folder, `.${source.slice(module.name.length)}`);
    const used = await defining(folder, qualified, false);
    // A package whose names go unused is imported for what its files do when they load.
    found.push(...(used.length > 0 ? used : filesIn(folder, false)));
  }
  return found;
};

/** The longest name first, since one module may lie inside another. */
function goModules(tree: ParsedTree): Promise<{ name: string; folder: string }[]> {
  return tree.remember("go modules", async () => {
    const modules = tree.layout.named("go.mod").map(async (path) => ({
      name: /^module\s+"?([^\s"]+)/m.exec(await tree.text(path))?.[1] ?? "",
      folder: folderOf(path),
    }));
    return (await Promise.all(modules)).sort((a, b) => b.name.length - a.name.length);
  });
}

export const terraformImports: ScopeResolver = async (tree, importer, { imports }) =>
  imports
    .filter(({ source }) => source.startsWith("."))
    .flatMap(({ source }) => tree.layout.inFolder(posix.join(folderOf(importer), source).replace(/\/$/, "")))
    .filter((path) => languageOf(path)?.family === "terraform");
