import { posix } from "node:path";
import type { Tree } from "../../ports/git.js";
import { normalFolder } from "../folders.js";
import type { FileRole } from "../toolchain.js";
import { readText } from "../tree-files.js";

export const LOCK_FILE = ".terraform.lock.hcl";
export const CONFIGURATION = /\.(tf|tofu)$/;
export const FORMATTED = /\.(tf|tofu|tfvars|tftest\.hcl)$/;

export function terraformRoleOf(path: string): FileRole | undefined {
  if (posix.basename(path) === LOCK_FILE) return "manifest";
  return FORMATTED.test(path) || /\.(tf\.json|tftpl)$/.test(path) ? "source" : undefined;
}

/** The text of each folder's configuration files. */
export async function readConfiguration(tree: Tree, folder: string): Promise<string> {
  const files = (await tree.pathsIn(folder)).filter(
    (path) => CONFIGURATION.test(path) && posix.dirname(path) === folder,
  );
  return (await Promise.all(files.map((path) => readText(tree, path)))).join("\n");
}

/** The folders of the local modules that a configuration calls. */
export function calledFolders(folder: string, configuration: string): string[] {
  const sources = [...configuration.matchAll(/\bsource[ \t]*=[ \t]*"(\.\.?(?:\/[^"\n]*)?)"/g)];
  return [...new Set(sources.map((match) => normalFolder(posix.join(folder, match[1] ?? ""))))];
}

/** What decides which providers and remote modules `init` fetches, in this folder and the local modules that it calls. */
export async function requirementsOf(tree: Tree, start: string): Promise<string[]> {
  const requirements = new Set<string>();
  const folders = new Set([start]);
  for (const folder of folders) {
    const configuration = await readConfiguration(tree, folder);
    for (const called of calledFolders(folder, configuration)) folders.add(called);
    const declared = configuration.match(/\b(source|version)[ \t]*=[ \t]*"[^"\n]*"|\bmodule[ \t]+"[^"\n]*"/g) ?? [];
    // A resource's type implies its provider.
    const implied = [...configuration.matchAll(/\b(?:resource|data|ephemeral|provider)[ \t]+"([a-z\d-]+)/g)].map(
      (match) => match[1] ?? "",
    );
    for (const requirement of [...declared, ...implied]) requirements.add(requirement.replace(/[ \t]+/g, " "));
  }
  return [...requirements].sort();
}
