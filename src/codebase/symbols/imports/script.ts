import { posix } from "node:path";
import { isWithin } from "../../../toolchains/folders.js";
import { folderOf, nameOf } from "../layout.js";
import type { ParsedTree } from "../parsed-tree.js";
import type { Resolver } from "./resolver.js";
import { aliasesFor, packagesOf, type ScriptPackage, substitute } from "./script-manifests.js";

const EXTENSIONS = [".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".json"];
const COMPILED = /(?:\.(?:esm?|cjs|umd|min|d))*\.[cm]?[jt]sx?$/;
const BUILD_FOLDER = /^(?:\.\/)?(?:dist|build|lib|out|esm?|cjs)\/(?:(?:esm?|cjs|types|src)\/)?/;

export const SCRIPT_IMPORTS: Resolver = {
  async resolve(tree, importer, written) {
    const source = written.split("?")[0] ?? "";
    if (/^\.\.?(?:\/|$)/.test(source)) return fileAt(tree, posix.join(folderOf(importer), source));
    if (source.startsWith("node:")) return undefined;
    for (const place of substitute(await aliasesFor(tree, folderOf(importer)), source)) {
      const found = await fileAt(tree, place);
      if (found) return found;
    }
    const [, name = "", subpath = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(source) ?? [];
    const own = (await packagesOf(tree)).find((candidate) => candidate.name === name);
    return own && entryOf(tree, own, `.${subpath}`);
  },
  mayReexport: () => true,
};

/** TypeScript's files are imported by the names that they will have. */
function plainFile(tree: ParsedTree, place: string): string | undefined {
  const stem = place.replace(/\.[cm]?jsx?$|\/$/, "");
  return tree.first([place, ...["", "/index"].flatMap((index) => EXTENSIONS.map((ending) => stem + index + ending))]);
}

async function fileAt(tree: ParsedTree, place: string): Promise<string | undefined> {
  const found = plainFile(tree, place);
  if (found) return found;
  const own = (await packagesOf(tree)).findLast(({ folder }) => isWithin(folder, place));
  if (!own) return undefined;
  const inside = posix.relative(`/${own.folder}`, `/${place}`);
  return inside === "" ? entryOf(tree, own, ".") : sourceOf(tree, own, inside);
}

function entryOf(tree: ParsedTree, own: ScriptPackage, subpath: string): string | undefined {
  const declared = substitute(own.entries, subpath);
  const usual = subpath === "." ? ["src/index", "index"] : [`src/${subpath}`, subpath];
  const plain = (place: string) => plainFile(tree, posix.join(own.folder, place));
  // The declared entry is often built, or a stub that loads what is built.
  return [...declared.map((place) => sourceOf(tree, own, place)), ...[...usual, ...declared].map(plain)].find(Boolean);
}

/** What a built file is made from: `src/Money.ts` for `dist/money.min.js`. */
function sourceOf(tree: ParsedTree, own: ScriptPackage, built: string): string | undefined {
  if (!BUILD_FOLDER.test(built)) return undefined;
  const stem = posix.join(own.folder, "src", built.replace(BUILD_FOLDER, "").replace(COMPILED, ""));
  const wanted = nameOf(stem).toLowerCase();
  const isWanted = (path: string) => COMPILED.test(path) && nameOf(path).replace(COMPILED, "").toLowerCase() === wanted;
  return plainFile(tree, stem) ?? tree.layout.inFolder(folderOf(stem)).find(isWanted);
}
