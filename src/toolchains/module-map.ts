import { posix } from "node:path";
import { defaultRole } from "./file-roles.js";
import { isWithin } from "./folders.js";
import type { Project } from "./project.js";
import type { FileRole, Module } from "./toolchain.js";

type ModuleMap = Pick<Project, "modules" | "moduleOf" | "affectedBy" | "roleOf">;

/** Files that steer the forge, an editor or git, and no module's tests. */
const HOUSEKEEPING = /^\.(github|gitlab|vscode|idea|changeset)\/|^\.(gitignore|gitlab-ci\.yml|mailmap)$/;

export function createModuleMap(modules: readonly Module[]): ModuleMap {
  const byFolder = new Map<string, Module[]>();
  for (const module of modules) byFolder.set(module.folder, [...(byFolder.get(module.folder) ?? []), module]);

  const aboveByFolder = new Map<string, Module[]>();
  function nearest(path: string): Module[] {
    const own = byFolder.get(path);
    if (own || path === "." || path === "/") return own ?? byFolder.get(".") ?? [];
    const folder = posix.dirname(path);
    return aboveByFolder.get(folder) ?? aboveByFolder.set(folder, nearest(folder)).get(folder) ?? [];
  }

  /** All of the nearest modules, if none of them knows the file. */
  function holdersOf(path: string): Module[] {
    const all = nearest(path);
    const knowing = all.length > 1 ? all.filter((module) => module.roleOf(path) !== undefined) : all;
    return knowing.length > 0 ? knowing : all;
  }

  function moduleOf(path: string): Module | undefined {
    const holders = holdersOf(path);
    return holders.find((module) => module.tests) ?? holders[0];
  }

  const roleOf = (path: string): FileRole => moduleOf(path)?.roleOf(path) ?? defaultRole(path);

  /** The modules below a shared file, such as a lockfile or a base configuration. */
  function sharersOf(path: string): Module[] {
    if (roleOf(path) === "docs" || HOUSEKEEPING.test(path)) return [];
    const below = modules.filter((module) => isWithin(posix.dirname(path), module.folder));
    const holder = moduleOf(path);
    const role = holder?.roleOf(path);
    if (role === undefined) return below;
    const isShared = role === "manifest" || role === "runner_config";
    return isShared ? below.filter((module) => module.toolchain === holder?.toolchain) : [];
  }

  function directlyAffectedBy(path: string): Module[] {
    const declaring = modules.filter((module) =>
      module.dependsOn.some((used) => !byFolder.has(used) && isWithin(used, path)),
    );
    const known = [...holdersOf(path), ...sharersOf(path), ...declaring];
    // Nothing says who reads a file outside every module, so any of them may.
    const isStray = known.length === 0 && roleOf(path) !== "docs" && !HOUSEKEEPING.test(path);
    return isStray ? [...modules] : known;
  }

  function affectedBy(paths: readonly string[]): Module[] {
    const affected = new Set(paths.flatMap(directlyAffectedBy));
    // A set's iterator also visits what is added on the way.
    for (const { folder } of affected) {
      for (const module of modules) if (module.dependsOn.includes(folder)) affected.add(module);
    }
    return modules.filter((module) => affected.has(module));
  }

  return { modules, moduleOf, roleOf, affectedBy };
}
