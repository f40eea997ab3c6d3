import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { resolveSettings, type SettingsLayer } from "../config/settings-files.js";
import { isErrorOfKind } from "../domain/errors.js";
import { toolchainCommandsOf } from "../policy/commands/ecosystems.js";
import { createFolderCommandPolicy, type FolderCommandPolicy } from "../policy/commands/folder-commands.js";
import type { Repository } from "../ports/git.js";
import { settingsAt } from "./repositories/repository-settings.js";
import { withRepository } from "./repositories/with-repository.js";
import type { Services } from "./services.js";

export interface CommandPolicyOrder {
  readonly repo: string;
  readonly strict: boolean;
  onWarning(text: string): void;
}

/** The policy that a run on the repository's HEAD would get. A folder with no commit gets the operator's alone. */
export async function commandPolicyFor(services: Services, order: CommandPolicyOrder): Promise<FolderCommandPolicy> {
  const flags = order.strict ? { policy: { commands: { mode: "strict" } } } : {};
  try {
    return await withRepository(services, order.repo, (repository) => policyAtHead(services, repository, flags));
  } catch (error) {
    const isFolder = (await stat(order.repo).catch(() => undefined))?.isDirectory();
    if (!isFolder || !isErrorOfKind(error, "usage")) throw error;
    order.onWarning(`Only the operator's settings apply, since ${order.repo} has no commit to read others from.`);
    const { policy } = resolveSettings({ operator: services.operator, flags, location: resolve(order.repo) });
    return createFolderCommandPolicy(policy, []);
  }
}

async function policyAtHead(
  services: Services,
  repository: Repository,
  flags: SettingsLayer,
): Promise<FolderCommandPolicy> {
  const { commit } = await repository.pin();
  const tree = await repository.tree(commit);
  const settings = await settingsAt(services, repository.location, tree, flags);
  const { policy } = settings;
  const needsToolchain = [policy, ...policy.scopes].some(({ commands }) => commands?.mode === "strict");
  if (!needsToolchain) return createFolderCommandPolicy(policy, []);

  const { projects } = await services.sandboxedFor(settings, tree);
  const project = await projects.load({
    repository,
    baseCommit: commit,
    settings: settings.project,
    trust: "untrusted",
    onNotice() {},
  });
  return createFolderCommandPolicy(policy, toolchainCommandsOf(project));
}
