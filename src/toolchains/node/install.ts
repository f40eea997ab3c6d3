import { posix } from "node:path";
import { PullwrightError } from "../../domain/errors.js";
import { decodeText, shellQuote } from "../../domain/text.js";
import { SCRATCH_ROOT, WORKSPACE_ROOT, type Workspace } from "../../workspace/workspace.js";
import { commandFailure } from "../install-blocker.js";
import type { InstallStep } from "../toolchain.js";
import { LIFECYCLE_SCRIPTS, lifecycleOf } from "./lifecycle.js";
import { parseObject } from "./manifest.js";
import type { PackageManager } from "./package-manager.js";
import type { Package } from "./packages.js";
import type { Registries } from "./registries.js";

export interface InstallPlan {
  readonly root: Package;
  /** The root, its members and the packages that they name by path. */
  readonly packages: readonly Package[];
  readonly manager: PackageManager;
  /** The manager's entry file, where the machine has a version that fits. */
  readonly managerOnMachine: string | undefined;
  /** The environment's own folder. */
  readonly tools: string;
  readonly allowedScripts: readonly string[] | undefined;
}

const LOCK_OUT_OF_DATE =
  /EUSAGE|in sync|OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH|lockfile needs to be updated|YN0028/;
const TARBALL = /(resolved"?:? "?|tarball: )(https?:\/\/[^\s"]{1,300}?\/)((?:@[\w.-]+(?:\/|%2[fF]))?[\w.-]+\/-\/)/g;

/** Points the package managers at the machine's registries, and puts the repository's manager on PATH. */
export async function installTools(step: InstallStep, plan: InstallPlan, registries: Registries): Promise<void> {
  await configureRegistries(step.workspace, registries);
  if (!step.keepsTree) await readyTree(step.workspace, plan, registries);
  const { name, range, isBerry, committedRelease } = plan.manager;
  let entry = committedRelease ? posix.join(WORKSPACE_ROOT, committedRelease) : plan.managerOnMachine;
  if (!entry) {
    const wanted = shellQuote(`${isBerry ? "@yarnpkg/cli-dist" : name}@${range}`);
    const flags = "--no-save --no-audit --no-fund --ignore-scripts";
    await step.run(`cd ${plan.tools} && npm install --prefix . ${flags} ${wanted}`);
    entry = `${plan.tools}/node_modules/.bin/${name}`;
  }
  const launcher = shellQuote(`#!/bin/sh\nexec node ${shellQuote(entry)} "$@"`);
  await step.run(`mkdir -p ${plan.tools}/bin && cd ${plan.tools}/bin && echo ${launcher} >${name} && chmod +x ${name}`);
}

export async function installPackages(step: InstallStep, plan: InstallPlan, hasLockfile: boolean): Promise<void> {
  const { manager, allowedScripts } = plan;
  const options = { folder: plan.root.folder };
  const { exact, loose, noScripts } = commandsOf(manager);
  const suffix = allowedScripts ? ` ${noScripts}` : "";
  let command = (hasLockfile ? exact : loose) + suffix;
  let result = await step.run(command, { ...options, mayFail: true });
  // A change may add a dependency without locking it, and old lockfiles predate npm's checks of peers.
  for (const [symptom, next] of [
    [LOCK_OUT_OF_DATE, loose],
    [/\bERESOLVE\b/, `${loose} --legacy-peer-deps`],
  ] as const) {
    if (result.exitCode === 0 || !symptom.test(result.output)) continue;
    command = next + suffix;
    result = await step.run(command, { ...options, mayFail: true });
  }
  if (result.exitCode !== 0)
    throw new PullwrightError("environment", commandFailure(command, result), scriptsCure(result.output));
  if (allowedScripts?.length) {
    const rebuild = manager.name === "yarn" && !manager.isBerry ? "npm" : manager.name;
    const everywhere = manager.name === "pnpm" ? " --recursive" : "";
    await step.run(`${rebuild} rebuild${everywhere} ${allowedScripts.map(shellQuote).join(" ")}`, options);
  }
  for (const own of plan.packages) {
    for (const install of lifecycleOf(own, manager.name).installs) {
      const variables = { npm_config_ignore_scripts: String(allowedScripts !== undefined) };
      await step.run(install, { folder: own.folder, variables });
    }
  }
  if (step.isSealed && command !== exact + suffix) await replaceOwnReleases(step, plan.packages);
}

/** A dependency may need the project itself, and with no lockfile it gets today's release, fixes and all. */
async function replaceOwnReleases(step: InstallStep, packages: readonly Package[]): Promise<void> {
  for (const { folder, manifest } of packages) {
    if (!manifest.name) continue;
    const [copies, own] = [`*/node_modules/${manifest.name}`, posix.join(WORKSPACE_ROOT, folder)];
    const link = `sh -c 'rm -rf "$2" && ln -s "$1" "$2"' sh ${shellQuote(own)} {}`;
    await step.run(`find . -type d -path ${shellQuote(copies)} -prune -exec ${link} \\;`);
  }
}

function commandsOf({ name, isBerry }: PackageManager) {
  const noScripts = isBerry ? "--mode=skip-build" : "--ignore-scripts";
  if (name === "npm") return { exact: "npm ci --include=dev", loose: "npm install --include=dev", noScripts };
  if (name === "pnpm") {
    return { exact: "pnpm install --frozen-lockfile", loose: "pnpm install --no-frozen-lockfile", noScripts };
  }
  if (isBerry) return { exact: "yarn install --immutable", loose: "yarn install --no-immutable", noScripts };
  const classic = "yarn install --non-interactive --ignore-engines --production=false";
  return { exact: `${classic} --frozen-lockfile`, loose: classic, noScripts };
}

function scriptsCure(output: string): string | undefined {
  if (!/gyp ERR|postinstall|ELIFECYCLE|command failed|YN0009/i.test(output)) return undefined;
  return "A dependency's install script failed. To run only those that the tests need, add this to .pullwright.yml:\n  project:\n    installScripts: [NAME]";
}

async function configureRegistries(workspace: Workspace, { main, scoped }: Registries): Promise<void> {
  const home = (await workspace.exec({ script: 'printf %s "$HOME"' })).output || SCRATCH_ROOT;
  const scopes = Object.entries(scoped);
  const npmrc = [`registry=${main}`, ...scopes.map(([scope, url]) => `${scope}:registry=${url}`)];
  await workspace.writeFile(`${home}/.npmrc`, `${npmrc.join("\n")}\n`);
  await workspace.writeFile(`${home}/.yarnrc`, `registry ${JSON.stringify(main)}\n`);
  const berry = {
    npmRegistryServer: main,
    npmScopes: Object.fromEntries(scopes.map(([scope, url]) => [scope.slice(1), { npmRegistryServer: url }])),
    unsafeHttpWhitelist: [main, ...Object.values(scoped)].map((url) => new URL(url).hostname),
  };
  await workspace.writeFile(`${home}/.yarnrc.yml`, JSON.stringify(berry));
}

/** Edits the install's own copy of the tree, of which only `node_modules` is kept. */
async function readyTree(workspace: Workspace, { root, packages }: InstallPlan, registries: Registries): Promise<void> {
  const edit = async (path: string, change: (text: string) => string) => {
    const content = await workspace.readFile(path);
    const text = content && decodeText(content);
    if (text !== undefined && change(text) !== text) await workspace.writeFile(path, change(text));
    return text ?? "";
  };
  for (const { folder } of packages) await edit(posix.join(folder, "package.json"), withoutLifecycle);
  const inRoot = (name: string) => posix.join(root.folder, name);
  const ownSettings = await edit(inRoot(".npmrc"), (text) => text.replace(/^.*(_auth|_password).*$/gm, ""));
  for (const lockfile of ["package-lock.json", "npm-shrinkwrap.json", "yarn.lock"]) {
    await edit(inRoot(lockfile), (text) => throughRegistries(text, registries, ownSettings));
  }
}

function withoutLifecycle(text: string): string {
  const manifest = parseObject(text);
  if (!manifest?.scripts) return text;
  const scripts = Object.entries(manifest.scripts).filter(([name]) => !LIFECYCLE_SCRIPTS.includes(name));
  return `${JSON.stringify({ ...manifest, scripts: Object.fromEntries(scripts) }, null, 2)}\n`;
}

/** A lockfile names its author's registry. This machine may use a mirror, and the locked hashes hold either way. */
function throughRegistries(lockfile: string, { main, scoped, sources }: Registries, ownSettings: string): string {
  return lockfile.replace(TARBALL, (whole, key: string, base: string, path: string) => {
    const host = base.split("/")[2] ?? "";
    if (sources.hosts.includes(host) || ownSettings.includes(`//${host}`)) return whole;
    return key + (scoped[/^@[\w.-]+/.exec(path)?.[0] ?? ""] ?? main) + path;
  });
}
