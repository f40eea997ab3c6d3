import { posix } from "node:path";
import picomatch from "picomatch";
import { parse } from "yaml";
import { z } from "zod";
import type { Tree } from "../../ports/git.js";
import { normalFolder, relativeTo } from "../folders.js";
import { readText } from "../tree-files.js";
import { allDependencies, type Manifest, parseManifest } from "./manifest.js";

export interface Package {
  readonly folder: string;
  readonly manifest: Manifest;
}

/** Packages that one install serves: a workspace, or a package on its own. */
export interface PackageGroup {
  readonly root: Package;
  /** Without the root. */
  readonly members: readonly Package[];
}

const LOCAL_PATH = /^(?:file:|link:|portal:|workspace:(?=\.)|(?=\.\.?\/))(.+)$/;

export async function readPackage(tree: Tree, folder: string): Promise<Package> {
  return { folder, manifest: parseManifest(await readText(tree, posix.join(folder, "package.json"))) };
}

export async function readGroup(tree: Tree, folder: string): Promise<PackageGroup> {
  const root = await readPackage(tree, folder);
  const globs = [...root.manifest.workspaces, ...(await pnpmWorkspaceGlobs(tree, folder))];
  const included = globs.filter((glob) => !glob.startsWith("!")).map(normalFolder);
  if (included.length === 0) return { root, members: [] };
  const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => normalFolder(glob.slice(1)));
  const isMember = picomatch(included, { ignore: [...ignore, "**/node_modules/**"] });
  const folders = (await tree.pathsNamed("package.json"))
    .filter((path) => path.includes("/"))
    .map((path) => posix.dirname(path))
    .filter((candidate) => candidate !== folder && isMember(relativeTo(folder, candidate)));
  return { root, members: await Promise.all(folders.sort().map((member) => readPackage(tree, member))) };
}

async function pnpmWorkspaceGlobs(tree: Tree, folder: string): Promise<string[]> {
  const text = await readText(tree, posix.join(folder, "pnpm-workspace.yaml"));
  try {
    return z.object({ packages: z.array(z.string()) }).parse(parse(text ?? "", { logLevel: "error" })).packages;
  } catch {
    // The file may hold only settings. If it is broken, the install says so.
    return [];
  }
}

/** The dependencies that `user` names by path, with their folders. */
export function pathDependencies(user: Package): { name: string; folder: string }[] {
  return Object.entries(allDependencies(user.manifest)).flatMap(([name, range]) => {
    const path = LOCAL_PATH.exec(range)?.[1];
    return path ? [{ name, folder: normalFolder(posix.join(user.folder, path)) }] : [];
  });
}

/** The repository's own packages that `user` depends on directly. */
export function localDependencies<Known extends Package>(
  user: Package,
  group: PackageGroup,
  all: readonly Known[],
): Known[] {
  const ranges = allDependencies(user.manifest);
  const byName = [group.root, ...group.members].filter(({ manifest }) => Object.hasOwn(ranges, manifest.name ?? ""));
  const folders = new Set([...byName, ...pathDependencies(user)].map(({ folder }) => folder));
  return all.filter(({ folder }) => folders.has(folder) && folder !== user.folder);
}
