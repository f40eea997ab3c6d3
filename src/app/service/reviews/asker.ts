import type { Settings } from "../../../config/settings.js";
import { installationSettings } from "../../../config/settings-files.js";
import { type Ask, createAsk } from "../../../review/learning/ask.js";
import type { Services } from "../../services.js";

const MOST_USD = 0.5;

/** The model for an answer or a proposal. Undefined if none is set, or the day's money is spent. */
export async function askerFor(services: Services, settings: Settings): Promise<Ask | undefined> {
  const { store, operator } = services;
  if ((await store.runs.spentOn(Date.now())) >= installationSettings(operator).service.dailyUsd) return undefined;
  const strong =
    settings.models.strong.length > 0 ? settings.models.strong : [(await services.defaultModel()) ?? []].flat();
  if (strong.length === 0) return undefined;
  const models = await services.modelsFor({ ...settings, models: { ...settings.models, strong } });
  return createAsk(models, store.reviews, Math.min(MOST_USD, settings.review.usd, settings.budget.usd));
}
