import { access, readFile } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import semver from "semver";
import { keyOf } from "../../domain/digest.js";
import { PullwrightError } from "../../domain/errors.js";
import type { Tree } from "../../ports/git.js";
import type { Host } from "../../ports/host.js";
import { environmentRoot, WORKSPACE_ROOT } from "../../workspace/workspace.js";
import { environmentNameOf, foldersUpFrom, isWithin } from "../folders.js";
import { findProgram, mergeRuntimes, type Program, programAt, requireProgram } from "../programs.js";
import type { Dependencies, DiscoveryContext } from "../toolchain.js";
import { blobIds, readText } from "../tree-files.js";
import { type InstallPlan, installPackages, installTools } from "./install.js";
import { lifecycleOf } from "./lifecycle.js";
import { allDependencies, DEPENDENCY_FIELDS, parseManifest, parseObject } from "./manifest.js";
import { findNode, type NodeInstallation } from "./node-version.js";
import { findPackageManager, type PackageManager } from "./package-manager.js";
import { type Package, pathDependencies, readGroup, readPackage } from "./packages.js";
import { findRegistries } from "./registries.js";
import { INSTALL_SETTINGS, LOCKFILES } from "./roles.js";
import { nodeVariables } from "./variables.js";

/** An edit of any other field, such as a script, needs no new install. */
const INSTALL_FIELDS = [
  ...DEPENDENCY_FIELDS,
  ...["name", "version", "bin", "workspaces", "packageManager", "overrides", "resolutions", "pnpm"],
  ...["dependenciesMeta", "peerDependenciesMeta", "installConfig", "allowScripts"],
];

/** What the packages that `rootFolder` installs have in common. */
export async function groupDependencies(
  context: DiscoveryContext,
  tree: Tree,
  rootFolder: string,
): Promise<Dependencies> {
  const { host, settings } = context;
  await requireValidManifest(tree, rootFolder);
  const { root, members } = await readGroup(tree, rootFolder);
  const packages = await withPathDependencies(tree, [root, ...members]);
  const manager = await findPackageManager(tree, root);
  const node = await findNode(host, tree, root);
  const npm = (await programAt(host, join(dirname(node.path), "npm"))) ?? (await requireProgram(host, "npm"));
  const onMachine = await managerOnMachine(host, manager, npm);
  const environmentName = environmentNameOf("node", rootFolder);
  const tools = environmentRoot(environmentName);
  const allowedScripts = settings.installScripts;
  const plan: InstallPlan = { root, packages, manager, managerOnMachine: onMachine?.path, tools, allowedScripts };
  const registries = () => findRegistries(host, [node.path, npm.path]);
  const entries = await tree.entries();
  const hasLockfile = LOCKFILES.some((name) => entries.has(posix.join(rootFolder, name)));
  const variables = await nodeVariables(tree, plan, await headersOf(node));
  const readable = [npm, onMachine].flatMap((program) => program?.runtime.readable ?? []);

  return {
    environmentName,
    installFolder: rootFolder,
    fingerprint: [`node ${node.version}`, onMachine?.path ?? "", ...(await inputsOf(tree, plan))],
    keepInTree: ["node_modules"],
    runtime: mergeRuntimes({ path: [`${tools}/bin`], variables, readable }, node.runtime),
    warnings: node.warnings,
    nothingToInstall: manager.name === "npm" && packages.length === 1 && needsNothing(root),
    sources: async () => (await registries()).sources,
    installTools: async (step) => installTools(step, plan, await registries()),
    install: (step) => installPackages(step, plan, hasLockfile),
  };
}

/** Adds what a package manager gives to the scripts of `own`. */
export function asSeenBy({ folder, manifest }: Package, dependencies: Dependencies): Dependencies {
  const path = foldersUpFrom(folder).map((above) => posix.join(WORKSPACE_ROOT, above, "node_modules/.bin"));
  const variables = { npm_package_name: manifest.name ?? "", npm_package_version: manifest.version ?? "" };
  return { ...dependencies, runtime: mergeRuntimes({ path, variables }, dependencies.runtime) };
}

function needsNothing(root: Package): boolean {
  return Object.keys(allDependencies(root.manifest)).length === 0 && lifecycleOf(root, "npm").installs.length === 0;
}

async function requireValidManifest(tree: Tree, folder: string): Promise<void> {
  const path = posix.join(folder, "package.json");
  const text = await readText(tree, path);
  if (text === undefined || parseObject(text)) return;
  throw new PullwrightError("environment", `${path} is not a valid JSON object.`, "Correct its syntax.");
}

async function withPathDependencies(tree: Tree, packages: readonly Package[]): Promise<Package[]> {
  const entries = await tree.entries();
  const byFolder = new Map(packages.map((own) => [own.folder, own]));
  for (const own of byFolder.values()) {
    for (const { folder } of pathDependencies(own)) {
      const isNew = !byFolder.has(folder) && entries.has(posix.join(folder, "package.json"));
      if (isNew) byFolder.set(folder, await readPackage(tree, folder));
    }
  }
  return [...byFolder.values()];
}

async function inputsOf(tree: Tree, { root, packages, manager, allowedScripts }: InstallPlan): Promise<string[]> {
  const inRoot = (name: string) => posix.join(root.folder, name);
  const patchFolders = ["patches", ".yarn/patches", ".yarn/plugins", ".yarn/releases"].map(inRoot);
  const patches = [...(await tree.entries()).keys()].filter((path) =>
    patchFolders.some((folder) => isWithin(folder, path)),
  );
  const tarballs = packages.flatMap(pathDependencies).map(({ folder }) => folder);
  // A package's version matters only to the others that may require it, so a release alone needs no new install.
  const installFields = INSTALL_FIELDS.filter((field) => field !== "version" || packages.length > 1);
  const manifests = packages.map((own) => {
    const fields = installFields.map((field) => own.manifest[field]);
    return `${posix.join(own.folder, "package.json")}:${keyOf(fields, lifecycleOf(own, manager.name).installs)}`;
  });
  const files = await blobIds(tree, [...[...LOCKFILES, ...INSTALL_SETTINGS].map(inRoot), ...patches, ...tarballs]);
  return [`${manager.name} ${manager.range}`, `scripts: ${allowedScripts ?? "all"}`, ...manifests, ...files];
}

/** Read from its own manifest, since asking Corepack's stand-in for a version would start a download. */
async function managerOnMachine(
  host: Host,
  { name, range }: PackageManager,
  npm: Program,
): Promise<Program | undefined> {
  const program = name === "npm" ? npm : await findProgram(host, name);
  if (!program) return undefined;
  const manifest = parseManifest(await readFile(join(program.path, "../../package.json"), "utf8").catch(() => ""));
  return manifest.name === name && semver.satisfies(manifest.version ?? "", range) ? program : undefined;
}

/** The folder from which native addons build without downloading Node's headers. */
async function headersOf(node: NodeInstallation): Promise<string | undefined> {
  const prefix = dirname(dirname(node.path));
  return access(join(prefix, "include/node/node.h")).then(
    () => prefix,
    () => undefined,
  );
}
