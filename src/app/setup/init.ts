import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { REPOSITORY_FILE } from "../../config/settings-files.js";
import { errorCode } from "../../domain/errors.js";
import { oneLine } from "../../domain/text.js";
import type { Repository } from "../../ports/git.js";
import type { Module } from "../../toolchains/toolchain.js";
import { settingsAt } from "../repositories/repository-settings.js";
import { withRepository } from "../repositories/with-repository.js";
import type { Services } from "../services.js";

export interface FoundModule {
  readonly folder: string;
  readonly toolchain: string;
  readonly test: string | null;
  readonly checks: readonly string[];
}

export interface InitResult {
  readonly model: string | null;
  readonly modules: readonly FoundModule[];
  /** A file that was there already is kept as it is. */
  readonly files: readonly { readonly path: string; readonly created: boolean }[];
}

/** Writes a starting settings file for the operator, and one for the repository that shows what was found in it. */
export async function init(
  services: Services,
  order: { readonly repo?: string; readonly model?: string },
): Promise<InitResult> {
  const model = order.model ?? (await services.defaultModel());
  const found = order.repo === undefined ? undefined : await initRepository(services, order.repo);
  const settings = await createOnce(services.settingsFile, operatorFile(model));
  return { model: model ?? null, modules: found?.modules ?? [], files: [settings, ...(found?.files ?? [])] };
}

function initRepository(services: Services, location: string): Promise<Pick<InitResult, "modules" | "files">> {
  return withRepository(services, location, async (repository) => {
    const modules = await findModules(services, repository);
    if (!repository.workingTree) return { modules, files: [] };
    const existing = (await readdir(repository.location)).find((name) => REPOSITORY_FILE.test(name));
    const path = join(repository.location, existing ?? ".pullwright.yml");
    return { modules, files: [await createOnce(path, repositoryFile(modules))] };
  });
}

async function findModules(services: Services, repository: Repository): Promise<FoundModule[]> {
  const { commit: baseCommit } = await repository.pin();
  const tree = await repository.tree(baseCommit);
  const settings = await settingsAt(services, repository.location, tree);
  const { projects } = await services.sandboxedFor(settings, tree);
  const project = await projects.load({
    repository,
    baseCommit,
    settings: settings.project,
    trust: "trusted",
    onNotice() {},
  });
  return project.modules.map(({ folder, toolchain, tests, checks }: Module) => ({
    folder,
    toolchain,
    test: tests?.invocation({}, "reports").display ?? null,
    checks: checks.map(({ command }) => command),
  }));
}

async function createOnce(path: string, text: string): Promise<{ path: string; created: boolean }> {
  try {
    await writeFile(path, text, { flag: "wx" });
    return { path, created: true };
  } catch (error) {
    if (errorCode(error) === "EEXIST") return { path, created: false };
    throw error;
  }
}

function operatorFile(model: string | undefined): string {
  const models = model ? stringify({ models: { strong: [model] } }) : "# models:\n#   strong: [PROVIDER/NAME]\n";
  return [
    "# Pullwright's settings on this machine. Keys stay in environment variables.",
    "",
    models,
    "# budget:",
    "#   usd: 20",
    "# review:",
    "#   automatic: true  # `pullwright serve` reviews every opened or updated pull request",
    "",
  ].join("\n");
}

function repositoryFile(modules: readonly FoundModule[]): string {
  const found = modules.map(({ folder, toolchain, test }) =>
    oneLine(`# - ${folder} (${toolchain}): ${test ?? "no test command"}`, 160),
  );
  return [
    "# Pullwright reads this file from the base commit, so commit it. Every setting is optional.",
    modules.length > 0 ? "# Found without settings:" : "# No test command was found: set project.test.",
    ...found,
    "",
    "# project:",
    "#   test: YOUR COMMAND",
    "# proof:",
    "#   suite: impacted  # leave a long suite to CI",
    "# delivery:",
    "#   signOff: true",
    "",
  ].join("\n");
}
