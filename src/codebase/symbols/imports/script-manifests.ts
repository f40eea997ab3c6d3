import { posix } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { foldersUpFrom } from "../../../toolchains/folders.js";
import { folderOf } from "../layout.js";
import type { ParsedTree } from "../parsed-tree.js";

const MOST_EXTENDS = 4;

/** Patterns with at most one `*`, and the places that each stands for. */
type Mappings = readonly (readonly [pattern: string, places: readonly string[]])[];

export interface ScriptPackage {
  readonly name: string | undefined;
  readonly folder: string;
  /** By subpath, relative to `folder`. */
  readonly entries: Mappings;
}

const text = z.string().optional().catch(undefined);
const manifestSchema = z
  .object({ name: text, source: text, module: text, main: text, exports: z.unknown().optional() })
  .catch({});
const configSchema = z
  .object({
    extends: z.union([z.string(), z.array(z.string())]).optional(),
    compilerOptions: z
      .object({ baseUrl: text, paths: z.record(z.string(), z.array(z.string())).optional() })
      .optional(),
  })
  .catch({});

export function substitute(mappings: Mappings, source: string): string[] {
  return mappings.flatMap(([pattern, places]) => {
    const [before = "", after] = pattern.split("*");
    if (after === undefined) return pattern === source ? places : [];
    if (!source.startsWith(before) || !source.endsWith(after)) return [];
    return places.map((place) => place.split("*").join(source.slice(before.length, source.length - after.length)));
  });
}

/** Outermost first. */
export function packagesOf(tree: ParsedTree): Promise<ScriptPackage[]> {
  return tree.remember("script packages", async () => {
    const paths = tree.layout.named("package.json").filter((path) => !path.includes("node_modules/"));
    const packages = await Promise.all(paths.map((path) => readPackage(tree, path)));
    return packages.sort((a, b) => a.folder.length - b.folder.length);
  });
}

async function readPackage(tree: ParsedTree, path: string): Promise<ScriptPackage> {
  const { name, source, module, main, exports } = manifestSchema.parse(await readJson(tree, path));
  const subpaths = Object.entries(isObject(exports) ? exports : {}).filter(([key]) => key.startsWith("."));
  const root = stringsIn([source, subpaths.length === 0 ? exports : undefined, module, main]);
  const entries = [...subpaths.map(([key, value]) => [key, stringsIn(value)] as const), [".", root] as const];
  return { name, folder: folderOf(path), entries };
}

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return value.includes(".d.") ? [] : [value];
  return isObject(value) ? Object.values(value).flatMap(stringsIn) : [];
}

/** The `paths` and `baseUrl` of the configurations above `folder`, nearest first, from the tree's root. */
export function aliasesFor(tree: ParsedTree, folder: string): Promise<Mappings> {
  return tree.remember(`script aliases ${folder}`, async () => {
    const own = tree.first([`${folder}/tsconfig.json`, `${folder}/jsconfig.json`]);
    const above = foldersUpFrom(folder)[1];
    return [
      ...(own ? await readAliases(tree, own, MOST_EXTENDS) : []),
      ...(above ? await aliasesFor(tree, above) : []),
    ];
  });
}

async function readAliases(tree: ParsedTree, path: string, extendsLeft: number): Promise<Mappings> {
  const { extends: parents = [], compilerOptions: options } = configSchema.parse(await readJson(tree, path));
  const base = posix.join(folderOf(path), options?.baseUrl ?? ".");
  const mappings = Object.entries({ ...(options?.baseUrl ? { "*": ["*"] } : {}), ...options?.paths })
    .map(([pattern, places]): Mappings[number] => [pattern, places.map((place) => posix.join(base, place))])
    .sort(([a], [b]) => b.length - a.length);
  for (const parent of extendsLeft > 0 ? [parents].flat().slice(-MOST_EXTENDS) : []) {
    const file = tree.first([parent, `${parent}.json`].map((name) => posix.join(folderOf(path), name)));
    if (file) mappings.push(...(await readAliases(tree, file, extendsLeft - 1)));
  }
  return mappings;
}

/** A fixture may be nested deeply enough to exhaust the parser's stack. */
async function readJson(tree: ParsedTree, path: string): Promise<unknown> {
  const content = await tree.text(path);
  try {
    return parse(content, [], { allowTrailingComma: true });
  } catch {
    return undefined;
  }
}
