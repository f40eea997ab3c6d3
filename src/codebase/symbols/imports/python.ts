import { posix } from "node:path";
import { foldersUpFrom } from "../../../toolchains/folders.js";
import { folderOf, nameOf } from "../layout.js";
import type { ParsedTree } from "../parsed-tree.js";
import type { Resolver } from "./resolver.js";

const spellings = (stem: string) => [`${stem}/__init__.py`, `${stem}.py`, `${stem}/__init__.pyi`, `${stem}.pyi`];
const isPackage = (tree: ParsedTree, folder: string) => tree.first([`${folder}/__init__.py`]) !== undefined;

export const PYTHON_IMPORTS: Resolver = {
  async resolve(tree, importer, source) {
    const dots = /^\.*/.exec(source)?.[0].length ?? 0;
    const stem = source.slice(dots).replaceAll(".", "/");
    if (dots > 0) return tree.first(spellings(posix.join(importer, "../".repeat(dots), stem).replace(/\/$/, "")));
    for (const root of await rootsFor(tree, folderOf(importer))) {
      const found = tree.first(spellings(`${root}/${stem}`));
      if (found) return found;
    }
    const root = (await otherRoots(tree)).get(stem.split("/")[0] ?? "");
    return root === undefined ? undefined : tree.first(spellings(`${root}/${stem}`));
  },
  submodule: (tree, module, name) =>
    nameOf(module).startsWith("__init__.") ? tree.first(spellings(`${folderOf(module)}/${name}`)) : undefined,
  mayReexport: (path) => /^(?:__init__|api)\.pyi?$/.test(nameOf(path)),
};

/** A package's own folder is never on the search path, or its `json.py` would hide the standard one. */
function rootsFor(tree: ParsedTree, folder: string): Promise<string[]> {
  return tree.remember(`python roots ${folder}`, async () =>
    foldersUpFrom(folder)
      .flatMap((above) => [above, `${above}/src`, `${above}/lib`])
      .filter((root) => root === "." || !isPackage(tree, root)),
  );
}

/** Where the outermost packages of a monorepo's other projects lie, by their names. */
function otherRoots(tree: ParsedTree): Promise<Map<string, string>> {
  return tree.remember("python packages", async () => {
    const isProject = (folder: string) => tree.first([`${folder}/pyproject.toml`, `${folder}/setup.py`]) !== undefined;
    const packages = tree.layout.named("__init__.py").map(folderOf);
    const outermost = packages.filter((folder) =>
      isProject(folderOf(folder).replace(/(?:^|\/)(?:src|lib)$/, "") || "."),
    );
    return new Map(outermost.reverse().map((folder) => [nameOf(folder), folderOf(folder)]));
  });
}
