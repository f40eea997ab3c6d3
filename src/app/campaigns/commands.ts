import { type Submission, submitCampaign } from "../../campaign/rounds.js";
import { pauseCampaign, resumeCampaign, retryCampaign } from "../../campaign/steering.js";
import type { CampaignFile } from "../../config/campaign-file.js";
import type { Settings } from "../../config/settings.js";
import { resolveSettings } from "../../config/settings-files.js";
import { NOBODY_ASKED } from "../../domain/audit.js";
import type { CampaignAction } from "../../domain/campaign.js";
import type { Json } from "../../domain/conversation.js";
import { PullwrightError } from "../../domain/errors.js";
import type { Services } from "../services.js";
import { escalateCampaign } from "./escalate.js";
import { campaignParts } from "./runs.js";

export interface Steering {
  readonly action: CampaignAction;
  readonly by: string;
  /** For `resume`. */
  readonly budgetUsd?: number;
  /** For `retry` and `escalate`: globs that narrow the repositories. */
  readonly repositories?: readonly string[];
}

/** Stores the campaign and gives its id. A wrong file or wrong configuration leaves nothing behind. */
export async function startCampaign(services: Services, submission: Submission): Promise<string> {
  const { file, requestedBy, served, dryRun } = submission;
  const written = JSON.stringify(file);
  if (JSON.stringify(services.redactor.deep(file)) !== written) {
    const cure = "Remove it. A campaign's text is stored and shown, and the sandbox holds no credential.";
    throw new PullwrightError("usage", "The campaign holds a secret.", cure);
  }
  const settings = await settingsOf(services, file);
  if (file.instructions && !dryRun) {
    if (settings.models.strong.length === 0) {
      const cure = "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or give `model` in the file.";
      throw new PullwrightError("config", "The campaign has instructions, and no model is set.", cure);
    }
    // A service's workers hold their own keys and sandboxes.
    if (!served) await services.modelsFor(settings);
  }
  if (!served) await (await services.sandboxedFor(settings)).sandbox.probe();
  const id = await submitCampaign(campaignParts(services), submission);
  await note(services, requestedBy, "start", id, JSON.parse(written));
  return id;
}

/** The operator's, with the campaign's model. */
export async function settingsOf(services: Services, file: CampaignFile): Promise<Settings> {
  const { operator } = services;
  const model = file.model ?? resolveSettings({ operator }).models.strong[0] ?? (await services.defaultModel());
  return resolveSettings({ operator, flags: { models: { strong: model && [model] } } });
}

export async function steerCampaign(services: Services, id: string, steering: Steering): Promise<void> {
  const { action, by, budgetUsd, repositories = [] } = steering;
  const store = services.store.campaigns;
  const actions: Record<CampaignAction, () => Promise<void>> = {
    pause: () => pauseCampaign(store, id, by),
    resume: () => resumeCampaign(store, id, budgetUsd),
    retry: () => retryCampaign(store, id, repositories),
    escalate: () => escalateCampaign(services, id, by, repositories),
  };
  await actions[action]();
  await note(services, by, action, id, { budgetUsd: budgetUsd ?? null, repositories: [...repositories] });
}

function note({ store }: Services, by: string, action: string, target: string, detail: Json): Promise<void> {
  return store.audit.record({ ...NOBODY_ASKED, by, action: `campaign.${action}`, target, detail });
}
