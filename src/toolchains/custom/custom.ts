import { posix } from "node:path";
import { settingsOf } from "../discovery.js";
import { environmentNameOf, normalFolder } from "../folders.js";
import { commandRunner } from "../reports/command-runner.js";
import type { DiscoveryContext, Module } from "../toolchain.js";
import { blobIds } from "../tree-files.js";
import { filesNamedBy, runtimeFor } from "./command-files.js";
import { driversOf, TEST_NAME } from "./drivers.js";
import { fallbackTestCommand } from "./fallback-command.js";

/** What a configured `install` is likely to read, and where it is likely to write. */
const MANIFESTS = ["Gemfile", "Gemfile.lock", "composer.json", "composer.lock", "cpanfile", "mix.exs", "mix.lock"];
const INSTALL_FOLDERS = ["node_modules", "vendor", ".bundle", ".venv", "deps"];
const CODE = /\.([cm]?[jt]s|py|php|cs|swift|scala)$/;

/**
 * Modules for the commands that the toolchains left over: a `test` setting for a folder where none of `found` has
 * tests, or, if nothing at all was found, the command that the repository writes down.
 */
export async function customModules(context: DiscoveryContext, found: readonly Module[]): Promise<Module[]> {
  const { settings } = context;
  const folders = new Set([".", ...Object.keys(settings.modules ?? {}).map(normalFolder)]);
  const unclaimed = [...folders].filter((folder) => !found.some((module) => module.folder === folder && module.tests));
  const commands = unclaimed.flatMap((folder) => {
    const { test } = settingsOf(settings, folder);
    return test === undefined ? [] : [{ folder, test }];
  });
  if (found.length === 0 && commands.length === 0) {
    const test = await fallbackTestCommand(context, ".");
    if (test !== undefined) commands.push({ folder: ".", test });
  }
  return Promise.all(commands.map(({ folder, test }) => customModule(context, folder, test)));
}

async function customModule({ tree, host, settings }: DiscoveryContext, folder: string, test: string): Promise<Module> {
  const { install, setup, build, lint, types, format, report } = settingsOf(settings, folder);
  const commands = [test, install, setup, build, lint, types, format].filter((command) => command !== undefined);
  const drivers = await driversOf(tree, folder, test);
  const manifests = [
    ...MANIFESTS.map((name) => posix.join(folder, name)),
    ...(await filesNamedBy(tree, folder, install ?? "")),
  ];
  return {
    folder,
    toolchain: "custom",
    dependsOn: [],
    async dependencies(current) {
      return {
        environmentName: environmentNameOf("custom", folder),
        fingerprint: await blobIds(current, manifests),
        keepInTree: INSTALL_FOLDERS,
        runtime: await runtimeFor(host, tree, folder, commands),
        warnings: [],
        nothingToInstall: true,
        // Nothing here knows a registry, so an `install` setting reaches only the operator's allowed hosts.
        sources: async () => ({ hosts: [], credentials: [] }),
        install: async () => {},
      };
    },
    setup: [],
    tests: commandRunner({ command: test, report, folder }),
    checks: [],
    roleOf(path) {
      if (manifests.includes(path)) return drivers.roleOf(path) ?? "manifest";
      return drivers.roleOf(path) ?? (CODE.test(path) && TEST_NAME.test(path) ? "test" : undefined);
    },
    runnerChanges: (path, before, after) => drivers.runnerChanges(path, before, after) ?? [],
  };
}
