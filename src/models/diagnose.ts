import type { Diagnosis } from "../domain/diagnosis.js";
import { isErrorOfKind } from "../domain/errors.js";
import { lookUpModel } from "./catalogue.js";
import { defaultModel } from "./default-model.js";
import { type ModelSetup, selectModel } from "./selection.js";

const NO_MODEL: Diagnosis = {
  subject: "model",
  status: "problem",
  detail: "No model is configured, and no provider's key is set.",
  cure: "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or name a model in models.strong. With neither, `run` offers a local model.",
};

/** Checks each model's configuration. It sends no request, so a key may still turn out to be wrong. */
export async function diagnoseModels(setup: ModelSetup): Promise<Diagnosis[]> {
  const { strong, small } = setup.settings;
  const [first = defaultModel(setup.variables), ...fallbacks] = strong;
  const ids = new Set([...(first === undefined ? [] : [first]), ...fallbacks, ...small]);
  const models = await Promise.all([...ids].map((id) => diagnose(id, setup)));
  return first === undefined ? [NO_MODEL, ...models] : models;
}

async function diagnose(id: string, setup: ModelSetup): Promise<Diagnosis> {
  const subject = `model ${id}`;
  try {
    const model = selectModel(id, setup);
    const { proxyFor } = await import("../config/proxy.js");
    const route = proxyFor(model.endpoint.url, setup.variables) ? " through a proxy" : "";
    const { pricing, contextTokens } = await lookUpModel(model);
    const place = (await model.endpoint.check?.()) ?? `Set up for ${new URL(model.endpoint.url).host}${route}`;
    const detail = `${place}, with a window of ${contextTokens} tokens. No request was sent.`;
    if (!pricing.estimated) return { subject, status: "ok", detail };
    return {
      subject,
      status: "warning",
      detail: `${detail} Its price is not known, so costs are estimates.`,
      cure: `Give its price as usdPerMillionTokens under models.overrides."${model.id}", or mark its server as free.`,
    };
  } catch (error) {
    if (!isErrorOfKind(error, "config")) throw error;
    return { subject, status: "problem", detail: error.message, cure: error.cure };
  }
}
