import { posix } from "node:path";
import type { ProjectSettings } from "../config/project-settings.js";
import { decodeText } from "../domain/text.js";
import type { Tree } from "../ports/git.js";
import { normalFolder } from "./folders.js";

const MAX_LINK_HOPS = 8;
const NOT_A_PROJECT =
  /(^|\/)(_*(test[-_]?)?fixtures?_*|test[-_]?data|examples?|samples?|vendor(ed)?|third[-_]?party|node_modules|_*templates?_*|template-[^/]*|__mocks__|__tests__|\.[^/.][^/]*|[^/]*\{\{[^/]*)(\/|$)/i;

/** A file's text, however it was saved. Links are followed within the tree. */
export async function readText(tree: Tree, path: string): Promise<string | undefined> {
  const entries = await tree.entries();
  let current = path;
  for (let hop = 0; hop < MAX_LINK_HOPS; hop++) {
    const entry = entries.get(current);
    const content = entry && entry.mode !== "160000" ? await tree.read(current) : undefined;
    if (!content) return undefined;
    if (entry?.mode !== "120000") return decodeText(content);
    current = posix.join(posix.dirname(current), content.toString());
  }
  return undefined;
}

/** `path:blob` for those of `paths` that exist, for a fingerprint. */
export async function blobIds(tree: Tree, paths: Iterable<string>): Promise<string[]> {
  const entries = await tree.entries();
  return [...new Set(paths)].sort().flatMap((path) => (entries.has(path) ? `${path}:${entries.get(path)?.blob}` : []));
}

/** False for fixtures, examples, vendored code, templates and hidden folders, unless the settings name the folder. */
export function isProjectFolder(folder: string, settings: ProjectSettings): boolean {
  return !NOT_A_PROJECT.test(folder) || Object.keys(settings.modules ?? {}).some((key) => normalFolder(key) === folder);
}

/** The sorted project folders that hold a file with one of `names`. */
export async function manifestFolders(
  { tree, settings }: { readonly tree: Tree; readonly settings: ProjectSettings },
  names: readonly string[],
): Promise<string[]> {
  const manifests = (await Promise.all(names.map((name) => tree.pathsNamed(name)))).flat();
  const folders = new Set(manifests.map((path) => posix.dirname(path)));
  return [...folders].filter((folder) => isProjectFolder(folder, settings)).sort();
}
