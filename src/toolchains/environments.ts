import type { FileChange } from "../domain/change.js";
import { keyOf } from "../domain/digest.js";
import { explain, isErrorOfKind, PullwrightError } from "../domain/errors.js";
import { shellQuote } from "../domain/text.js";
import type { Tree } from "../ports/git.js";
import type { Sandbox } from "../ports/sandbox.js";
import type { Environment, Workspace, Workspaces } from "../workspace/workspace.js";
import { commandFailure, installBlocker } from "./install-blocker.js";
import type { Project, ProjectSpec, RegistryJob } from "./project.js";
import type { Dependencies, InstallStep, Module } from "./toolchain.js";

interface Parts {
  readonly sandbox: Sandbox;
  readonly workspaces: Workspaces;
  readonly allowedHosts: readonly string[];
  readonly spec: ProjectSpec;
  warn(text: string): void;
}

export interface Environments extends Pick<Project, "withRegistries"> {
  /** On base plus `changes`. Installs nothing. */
  dependenciesOf(module: Module, changes: readonly FileChange[]): Promise<Dependencies>;
  /** From the cache, or installed now. Undefined if the module has nothing to install. */
  environmentOf(module: Module, changes: readonly FileChange[], signal?: AbortSignal): Promise<Environment | undefined>;
}

interface Install extends Pick<RegistryJob, "keepsTree"> {
  readonly module: Module;
  readonly dependencies: Dependencies;
  readonly changes: readonly FileChange[];
  readonly refused: Set<string>;
  readonly signal: AbortSignal | undefined;
}

export function createEnvironments(parts: Parts): Environments {
  const { repository, baseCommit, trust } = parts.spec;
  const trees = new WeakMap<readonly FileChange[], Promise<Tree>>();
  const known = new Map<Module, Map<string, Promise<Dependencies>>>();

  async function writeTree(changes: readonly FileChange[]): Promise<Tree> {
    return repository.tree(changes.length === 0 ? baseCommit : await repository.writeTree(baseCommit, changes));
  }

  async function dependenciesOf(module: Module, changes: readonly FileChange[]): Promise<Dependencies> {
    const tree = await remembered(trees, changes, () => writeTree(changes));
    const byTree = remembered(known, module, () => new Map<string, Promise<Dependencies>>());
    return remembered(byTree, tree.id, () => module.dependencies(tree));
  }

  async function environmentOf(module: Module, changes: readonly FileChange[], signal?: AbortSignal) {
    const dependencies = await dependenciesOf(module, changes);
    for (const warning of dependencies.warnings) parts.warn(warning);
    if (dependencies.nothingToInstall) return undefined;
    // An environment that base will share is built from base, so that the change under test has no hand in it.
    const ofBase = await dependenciesOf(module, []).catch(() => undefined);
    const isBases = keyOf(ofBase?.fingerprint) === keyOf(dependencies.fingerprint);
    return installTwice(parts, { module, dependencies, changes: isBases ? [] : changes, refused: new Set(), signal });
  }

  async function withRegistries<Result>(job: RegistryJob, use: (step: InstallStep) => Promise<Result>) {
    const { module, changes, signal } = job;
    const dependencies = await dependenciesOf(module, changes);
    // The package manager's own files need a writable environment, and an empty one holds no package.
    const empty = await parts.workspaces.environment(
      { repository, baseCommit, changes: [] },
      { name: dependencies.environmentName, trust, fingerprint: ["empty"], keepInTree: [], async install() {} },
    );
    const workspace = await parts.workspaces.open({ repository, baseCommit, changes });
    try {
      await workspace.attach(empty);
      return await online(workspace, parts, { ...job, dependencies, refused: new Set(), signal }, use);
    } finally {
      await workspace.dispose();
    }
  }

  return { dependenciesOf, environmentOf, withRegistries };
}

async function installTwice(parts: Parts, install: Install): Promise<Environment> {
  const { repository, baseCommit, trust } = parts.spec;
  const { environmentName: name, keepInTree } = install.dependencies;
  const owner = install.changes.length > 0 ? parts.spec.changeOwner : undefined;
  const fingerprint = [...install.dependencies.fingerprint, ...(owner ? [owner] : [])];
  const attempt = () =>
    parts.workspaces.environment(
      { repository, baseCommit, changes: install.changes },
      { name, trust, fingerprint, keepInTree, install: (workspace) => installInto(workspace, parts, install) },
    );
  try {
    return await attempt();
  } catch (error) {
    if (!isErrorOfKind(error, "environment")) throw error;
    parts.spec.onNotice({ kind: "progress", text: `Trying again: ${explain(error).split("\n")[0]}` });
  }
  return attempt().catch((error: unknown) => {
    throw isErrorOfKind(error, "environment") ? installBlocker(install.module, error, [...install.refused]) : error;
  });
}

function installInto(workspace: Workspace, parts: Parts, install: Install): Promise<void> {
  const { module, dependencies } = install;
  const place = module.folder === "." ? "" : ` of ${shellQuote(module.folder)}`;
  parts.spec.onNotice({ kind: "progress", text: `Installing the ${module.toolchain} dependencies${place}` });
  return online(workspace, parts, install, (step) => dependencies.install(step));
}

async function online<Result>(
  workspace: Workspace,
  { sandbox, allowedHosts, spec }: Parts,
  { dependencies, refused, keepsTree = false, signal }: Install,
  use: (step: InstallStep) => Promise<Result>,
): Promise<Result> {
  const sources = await dependencies.sources();
  const egress = await sandbox.openEgress({
    hosts: [...sources.hosts, ...allowedHosts],
    credentials: spec.trust === "trusted" ? sources.credentials : [],
    onRefusal(destination) {
      if (refused.has(destination)) return;
      refused.add(destination);
      spec.onNotice({ kind: "egress_refused", text: `The install was refused access to ${destination}.` });
    },
  });
  const step: InstallStep = {
    workspace,
    egress,
    isSealed: spec.repository.isSealed ?? false,
    keepsTree,
    async run(script, { folder, variables = {}, mayFail } = {}) {
      const runtimes = [{ readable: [], path: [], variables }, dependencies.runtime];
      const result = await workspace.exec({ script, folder, runtimes, installs: true, egress, signal });
      if (result.exitCode === 0 || mayFail) return result;
      throw new PullwrightError("environment", commandFailure(script, result));
    },
  };
  try {
    await dependencies.installTools?.(step);
    return await use(step);
  } finally {
    await egress.close();
  }
}

function remembered<Key, Value>(
  memory: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  const value = memory.get(key) ?? make();
  memory.set(key, value);
  return value;
}
