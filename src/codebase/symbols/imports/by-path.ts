import { foldersUpFrom } from "../../../toolchains/folders.js";
import { folderOf } from "../layout.js";
import type { Resolver } from "./resolver.js";

/** The compiler's search path is not known, so the usual places come first and then the nearest file that fits. */
export const C_INCLUDES: Resolver = {
  async resolve(tree, importer, source) {
    const folders = foldersUpFrom(folderOf(importer));
    const usual = tree.first(folders.flatMap((folder) => [`${folder}/${source}`, `${folder}/include/${source}`]));
    if (usual) return usual;
    const fitting = tree.layout.endingWith(source, importer);
    // Among several, a bare name is as likely the system's header.
    return source.includes("/") || fitting.length === 1 ? fitting[0] : undefined;
  },
};

export const RUBY_REQUIRES: Resolver = {
  async resolve(tree, importer, source) {
    const file = source.endsWith(".rb") ? source : `${source}.rb`;
    if (source.startsWith(".")) return tree.first([`${folderOf(importer)}/${file}`]);
    const roots = foldersUpFrom(folderOf(importer)).flatMap((folder) =>
      ["lib", "spec", "test"].map((root) => `${folder}/${root}`),
    );
    return (
      tree.first([...roots.map((root) => `${root}/${file}`), file]) ??
      tree.layout.endingWith(`lib/${file}`, importer)[0]
    );
  },
};
