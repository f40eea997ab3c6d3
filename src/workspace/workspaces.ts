import { mkdirSync, renameSync } from "node:fs";
import { join, resolve } from "node:path";
import type { SandboxSettings } from "../config/sandbox-settings.js";
import { keyOf } from "../domain/digest.js";
import { errorCode, PullwrightError } from "../domain/errors.js";
import { Slots } from "../domain/slots.js";
import type { Sandbox } from "../ports/sandbox.js";
import { namesIn, removeTree } from "./disk.js";
import { harvest, rootIn } from "./environment-folder.js";
import { openWorkspace, type Site } from "./open-workspace.js";
import { isAbandoned, ownedName } from "./owner.js";
import { FOREIGN_PATIENCE_MS, Shelf } from "./shelf.js";
import { type EnvironmentRecipe, environmentRoot, type WorkspaceSpec, type Workspaces } from "./workspace.js";

/** More would finish no sooner, and each holds the kernel's cache of every name in the tree. */
const SCANS_AT_ONCE = 4;
/** A run holds no loan between having an environment built and attaching it, or between two of its trees. */
const BETWEEN_USES_MS = 5 * 60_000;

interface WorkspacesOptions {
  /** The state folder. It gets `workspaces`, `checkouts` and `environments`. */
  readonly folder: string;
  readonly sandbox: Sandbox;
  readonly settings: SandboxSettings;
}

export function createWorkspaces({ folder, sandbox, settings }: WorkspacesOptions): Workspaces {
  const live = resolve(folder, "workspaces");
  const checkouts = new Shelf(resolve(folder, "checkouts"), live);
  const environments = new Shelf(resolve(folder, "environments"), live);
  const site: Site = { live, checkouts, environments, sandbox, settings, scans: new Slots(SCANS_AT_ONCE) };

  return {
    open: async (spec) => (await openWorkspace(site, spec)).workspace,

    async environment(spec, recipe) {
      const { name, trust, fingerprint, keepInTree } = recipe;
      if (!/^[^/\0]{1,200}$/.test(name) || /^\.\.?$/.test(name)) {
        throw new PullwrightError("environment", `${JSON.stringify(name)} cannot name an environment.`);
      }
      const { id, isSealed } = spec.repository;
      const digest = keyOf(id, trust, process.platform, process.arch, name, fingerprint, keepInTree);
      const key = isSealed ? `${id}-${digest}` : digest;
      (await environments.obtain(key, (draft) => install(site, spec, recipe, draft))).release();
      return { name, key };
    },

    async cached() {
      await removeAbandoned(live);
      return [...checkouts.items(BETWEEN_USES_MS), ...environments.items(BETWEEN_USES_MS)];
    },
    async forget(sealedId) {
      for (const shelf of [checkouts, environments]) await shelf.clean(0, `${sealedId}-`);
    },

    async clean(unusedForMs) {
      const leftovers = await removeAbandoned(live);
      return { removed: leftovers + (await checkouts.clean(unusedForMs)) + (await environments.clean(unusedForMs)) };
    },
  };
}

async function install(site: Site, spec: WorkspaceSpec, recipe: EnvironmentRecipe, draft: string): Promise<void> {
  const source = rootIn(draft);
  mkdirSync(source);
  const mount = { kind: "write", source, target: environmentRoot(recipe.name) } as const;
  const { workspace, tree, tracked } = await openWorkspace(site, spec, [mount]);
  try {
    await recipe.install(workspace);
    harvest(tree, tracked, recipe.keepInTree, draft);
  } finally {
    await workspace.dispose();
  }
}

async function removeAbandoned(live: string): Promise<number> {
  let removed = 0;
  for (const name of namesIn(live)) {
    if (!isAbandoned(join(live, name), FOREIGN_PATIENCE_MS)) continue;
    const claimed = join(live, ownedName());
    try {
      renameSync(join(live, name), claimed);
    } catch (error) {
      // Another process is cleaning too, and was first.
      if (errorCode(error) === "ENOENT") continue;
      throw error;
    }
    await removeTree(claimed);
    removed++;
  }
  return removed;
}
