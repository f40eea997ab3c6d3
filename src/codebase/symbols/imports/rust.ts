import { foldersUpFrom } from "../../../toolchains/folders.js";
import { folderOf, nameOf } from "../layout.js";
import type { ParsedTree } from "../parsed-tree.js";
import type { Resolver } from "./resolver.js";

const ownsItsFolder = (path: string) => /^(?:mod|lib|main)\.rs$/.test(nameOf(path));

function submodule(tree: ParsedTree, module: string, name: string): string | undefined {
  // The files of `tests/` and the like are crates, whose modules lie beside them.
  const isRoot = ownsItsFolder(module) || /^(?:tests|benches|examples|bin)$/.test(nameOf(folderOf(module)));
  const folders = [module.slice(0, -".rs".length), ...(isRoot ? [folderOf(module)] : [])];
  return tree.first(folders.flatMap((folder) => [`${folder}/${name}.rs`, `${folder}/${name}/mod.rs`]));
}

function parentOf(tree: ParsedTree, module: string): string | undefined {
  const folder = ownsItsFolder(module) ? folderOf(folderOf(module)) : folderOf(module);
  return tree.first([`${folder}/mod.rs`, `${folder}.rs`, `${folder}/lib.rs`, `${folder}/main.rs`]);
}

async function start(tree: ParsedTree, importer: string, name: string): Promise<string | undefined> {
  if (name === "self") return importer;
  if (name === "super") return parentOf(tree, importer);
  if (name !== "crate") return submodule(tree, importer, name) ?? (await cratesOf(tree)).get(name);
  return tree.first(foldersUpFrom(folderOf(importer)).flatMap((folder) => [`${folder}/lib.rs`, `${folder}/main.rs`]));
}

export function cratesOf(tree: ParsedTree): Promise<Map<string, string | undefined>> {
  return tree.remember("crates", async () => {
    const crates = tree.layout.named("Cargo.toml").map(async (path) => {
      const name = /^\[package\][^[]*?^name\s*=\s*["']([\w-]+)/m.exec(await tree.text(path))?.[1] ?? "";
      return [name.replaceAll("-", "_"), tree.first([`${folderOf(path)}/src/lib.rs`])] as const;
    });
    return new Map(await Promise.all(crates));
  });
}

export const RUST_IMPORTS: Resolver = {
  async resolve(tree, importer, source) {
    const [first = "", ...rest] = source.split("::");
    let module = await start(tree, importer, first);
    for (const name of rest) {
      const next = module && (name === "super" ? parentOf(tree, module) : submodule(tree, module, name));
      // What remains is an inline module or an enum.
      if (!next) break;
      module = next;
    }
    return module;
  },
  submodule,
  mayReexport: () => true,
};
