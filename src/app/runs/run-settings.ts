import type { Settings } from "../../config/settings.js";
import { merge, type SettingsLayer } from "../../config/settings-files.js";
import type { RunRequest } from "../../domain/run.js";
import type { Tree } from "../../ports/git.js";
import { settingsAt } from "../repositories/repository-settings.js";
import type { Services } from "../services.js";

const SERVICE_DEFAULTS = { policy: { commands: { mode: "strict" } } };

export async function runSettings(services: Services, request: RunRequest, base: Tree): Promise<Settings> {
  const { model, budgetUsd } = request;
  const flags = {
    models: { strong: model && [model], batch: request.batch },
    budget: { usd: budgetUsd },
    review: { usd: budgetUsd },
  };
  const layer = merge(request.rollout?.settings, flags) as SettingsLayer;
  const given = await settingsAt(services, request.repo, base, layer, request.served ? SERVICE_DEFAULTS : undefined);
  // An outside tool could read how the ticket was fixed.
  const settings = request.evaluation ? { ...given, mcpServers: {} } : given;
  const fallback = settings.models.strong.length === 0 ? await services.defaultModel() : undefined;
  return fallback ? { ...settings, models: { ...settings.models, strong: [fallback] } } : settings;
}
