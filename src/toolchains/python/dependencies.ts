import { keyOf } from "../../domain/digest.js";
import { DAY_MS } from "../../domain/durations.js";
import type { Tree } from "../../ports/git.js";
import { environmentRoot, SCRATCH_ROOT } from "../../workspace/workspace.js";
import { readAsset } from "../assets.js";
import { runtimeFor } from "../custom/command-files.js";
import { environmentNameOf } from "../folders.js";
import { mergeRuntimes } from "../programs.js";
import type { Dependencies, DiscoveryContext } from "../toolchain.js";
import { blobIds } from "../tree-files.js";
import { indexVariables, localSources, machineIndexes } from "./indexes.js";
import { HELPER_SCRIPTS, installPackages, installTools } from "./install.js";
import { chooseInterpreter, installedInterpreters, wishesOf } from "./interpreters.js";
import { allRequirements, buildSystemOf, type Manifest } from "./manifest.js";
import { type InstallPlan, planInstall } from "./plan.js";
import { nameOf } from "./requirements.js";
import { packageSources } from "./sources.js";
import { inUseSince } from "./versions.js";

const OLD_AFTER_MS = 365 * DAY_MS;
/** Old commits this close together share an environment, if their manifests agree. */
const ERA_MS = 90 * DAY_MS;

export interface ModuleNeeds {
  readonly folder: string;
  readonly siblings: readonly Manifest[];
  /** Requirement lines for the test runner and the checkers. */
  readonly runner: readonly string[];
  readonly checkers: readonly string[];
  /** A test command of the repository's own, which may need other runtimes. */
  readonly script: string;
}

const rootOf = (folder: string) => environmentRoot(environmentNameOf("python", folder));

/** Installs the repository's own projects from the tree. */
export const setupCommand = (folder: string): string => `python ${rootOf(folder)}/install_projects.py`;

export async function dependenciesOf(context: DiscoveryContext, needs: ModuleNeeds, tree: Tree): Promise<Dependencies> {
  const { host, settings } = context;
  const { folder, siblings, runner, checkers } = needs;
  const plan = await planInstall(tree, folder, siblings);
  const [manifest] = plan.projects;
  const names = allRequirements(manifest).map(nameOf).filter(Boolean);
  const hasDependencies = buildSystemOf(manifest) !== undefined || names.some((name) => name !== "pytest");
  const era = hasDependencies ? await eraOf(context.tree) : undefined;
  const wishes = { ...(await wishesOf(tree, manifest)), era };
  const { interpreter, warnings } = chooseInterpreter(await installedInterpreters(host), wishes);
  // Releases from before the interpreter's own time would not run on it.
  const before = era && !plan.lock ? Math.max(era + DAY_MS, inUseSince(interpreter.version)) : undefined;

  const indexes = await machineIndexes(host, plan.lock?.tool === "uv");
  const sourceVariables = indexVariables(indexes);
  const venv = { root: rootOf(folder), interpreter, sourceBuilds: settings.installScripts };
  const installation = {
    venv,
    plan,
    runner,
    checkers,
    before,
    command: (await context.declared(folder)).settings.install,
  };
  const runtime = {
    readable: [...interpreter.runtime.readable, ...localSources(indexes)],
    path: [`${venv.root}/venv/bin`, `${venv.root}/tools/bin`],
    variables: { ...sourceVariables, ...venvVariables(venv.root, plan), ...(await bytecodeVariables(tree)) },
  };
  return {
    environmentName: environmentNameOf("python", folder),
    fingerprint: [
      ...(await blobIds(tree, plan.files)),
      `${interpreter.path} ${interpreter.version.join(".")}`,
      keyOf(runner, checkers, venv.sourceBuilds, sourceVariables, before && Math.floor(before / ERA_MS)),
      keyOf(HELPER_SCRIPTS.map((name) => readAsset(`python/${name}`))),
    ],
    keepInTree: [],
    runtime: mergeRuntimes(runtime, await runtimeFor(host, context.tree, folder, [needs.script])),
    warnings,
    sources: () => packageSources({ host, python: interpreter.path, indexes, samples: names.slice(0, 3) }),
    installTools: (step) => installTools(step, installation),
    install: (step) => installPackages(step, installation),
  };
}

/** The time of the base commit, if it is old enough for today's releases to break it. */
async function eraOf(base: Tree): Promise<number | undefined> {
  const time = await base.committedAt?.();
  return time !== undefined && Date.now() - time > OLD_AFTER_MS ? time : undefined;
}

function venvVariables(root: string, { lock }: InstallPlan): Record<string, string> {
  return {
    VIRTUAL_ENV: `${root}/venv`,
    // Tests that are parametrised over a set get the same ids in each run.
    PYTHONHASHSEED: "0",
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
    UV_LINK_MODE: "copy",
    UV_PYTHON_DOWNLOADS: "never",
    UV_PYTHON: `${root}/venv/bin/python`,
    // `uv run` and `poetry run` use the environment as it is.
    ...(lock?.tool === "uv" && { UV_PROJECT_ENVIRONMENT: `${root}/venv`, UV_NO_SYNC: "1" }),
    ...(lock?.tool === "poetry" && { POETRY_VIRTUALENVS_CREATE: "false" }),
  };
}

/** Python trusts cached bytecode over its source, so none is written, and any that is committed is not read. */
async function bytecodeVariables(tree: Tree): Promise<Record<string, string>> {
  const committed = [...(await tree.entries()).keys()].some((path) => path.includes("__pycache__/"));
  return { PYTHONDONTWRITEBYTECODE: "1", ...(committed && { PYTHONPYCACHEPREFIX: `${SCRATCH_ROOT}/bytecode` }) };
}
