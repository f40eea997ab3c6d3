import { posix } from "node:path";
import { driversOf } from "../custom/drivers.js";
import { fallbackTestCommand } from "../custom/fallback-command.js";
import { isWithin, relativeTo } from "../folders.js";
import { commandRunner } from "../reports/command-runner.js";
import type { DiscoveryContext, Module, Toolchain } from "../toolchain.js";
import { checkersOf } from "./checks.js";
import { dependenciesOf, setupCommand } from "./dependencies.js";
import { allRequirements, type Manifest, readManifest } from "./manifest.js";
import { moduleFolders } from "./module-folders.js";
import { planInstall } from "./plan.js";
import { nameOf } from "./requirements.js";
import { layoutOf, PYTEST_FILES, roleOf } from "./roles.js";
import { pythonRunner } from "./runner.js";
import { runnerChanges } from "./runner-changes.js";
import { suiteMatcher } from "./suite.js";
import { type TestCommand, testCommandOf } from "./test-command.js";
import { withTestDependencies } from "./test-dependencies.js";

export const pythonToolchain: Toolchain = {
  name: "python",
  async discover(context) {
    const folders = await moduleFolders(context);
    const manifests = await Promise.all(folders.map((folder) => readManifest(context.tree, folder)));
    return Promise.all(manifests.map((manifest) => moduleOf(context, manifest, manifests)));
  },
};

async function moduleOf(context: DiscoveryContext, manifest: Manifest, all: readonly Manifest[]): Promise<Module> {
  const { tree } = context;
  const { folder } = manifest;
  const siblings = all.filter((other) => other !== manifest);
  const nested = siblings.map((sibling) => sibling.folder).filter((other) => isWithin(folder, other));
  const declared = await context.declared(folder);
  const layout = await layoutOf(tree, manifest);
  const checkers = await checkersOf(tree, manifest, declared);
  const local = (path: string) => (folder === "." ? path : relativeTo(folder, path));

  const own = (await tree.pathsIn(folder)).filter((path) => !nested.some((other) => isWithin(other, path)));
  const hasTests = own.some((path) => path.endsWith(".py") && layout.isTestFile(local(path)));
  const command = await commandOf(context, manifest, own, hasTests);
  const inSuite = suiteMatcher(command, layout, own.map(local));
  const { report } = declared.settings;
  const runner =
    report !== undefined && declared.settings.test !== undefined
      ? commandRunner({ command: declared.settings.test, report, folder })
      : { ...pythonRunner(command, folder, nested), covers: (path: string) => inSuite(local(path)) };
  const needsPytest =
    command.runner === "pytest" || (command.runner === "other" && (hasTests || /pytest/.test(command.line)));
  const script = command.runner === "other" ? command.line : "";
  const drivers = await driversOf(tree, folder, script);
  const needs = { folder, siblings, script, runner: needsPytest ? ["pytest"] : [], checkers: checkers.requirements };
  const { projects } = await planInstall(tree, folder, siblings);
  // A folder that only gathers other projects has no suite of its own.
  const hasSuite = hasTests || nested.length === 0 || declared.settings.test !== undefined;
  return {
    folder,
    toolchain: "python",
    dependsOn: projects.slice(1).map((project) => project.folder),
    dependencies: (current) => dependenciesOf(context, needs, current),
    setup: [setupCommand(folder)],
    ...(hasSuite && { tests: runner }),
    checks: checkers.checks,
    formatCommand: checkers.formatCommand,
    roleOf: (path) => drivers.roleOf(path) ?? roleOf(local(path), layout),
    runnerChanges: (path, before, after) =>
      drivers.runnerChanges(path, before, after) ?? runnerChanges(local(path), before, after, layout),
    withTestDependencies: (path, before, after) => withTestDependencies(local(path), before, after),
  };
}

async function commandOf(
  context: DiscoveryContext,
  manifest: Manifest,
  own: readonly string[],
  hasTests: boolean,
): Promise<TestCommand> {
  const declared = await context.declared(manifest.folder);
  const usesPytest =
    allRequirements(manifest).some((line) => nameOf(line).startsWith("pytest")) ||
    own.some((path) => ["conftest.py", ...PYTEST_FILES].includes(posix.basename(path)));
  const command = await testCommandOf({ tree: context.tree, manifest, declared, usesPytest });
  if (hasTests || usesPytest || command.runner !== "pytest" || declared.settings.test !== undefined) return command;
  // Tests that pytest would not find are run as the repository says.
  const line = await fallbackTestCommand(context, manifest.folder);
  return line === undefined || /\b(pytest|npm|pnpm|yarn|go|cargo|mvn|gradle)\b/.test(line)
    ? command
    : { runner: "other", line };
}
