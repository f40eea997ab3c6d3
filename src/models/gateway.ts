import type { Charge } from "../domain/conversation.js";
import type { ModelGateway, ModelInfo, ModelOutcome, ModelRequest, ModelRole } from "../ports/model.js";
import { lookUpModel } from "./catalogue.js";
import { Model } from "./model.js";
import { askWithRetries, isOutage, totalUsd } from "./retries.js";
import { type ModelSetup, type SelectedModel, selectModel } from "./selection.js";

/** After an outage a model goes last for this long, so that each step does not wait for it anew. */
const REST_MS = 5 * 60_000;

/** Throws a `config` error, before any request, if one of the configured models cannot be used. */
export async function createModelGateway(setup: ModelSetup): Promise<ModelGateway> {
  const select = (role: ModelRole) => setup.settings[role].map((id) => selectModel(id, setup));
  const open = (models: SelectedModel[]) => Promise.all(models.map((model) => openModel(model, setup)));
  const [strong = [], small = []] = await Promise.all([select("strong"), select("small")].map(open));
  return new Gateway({ strong, small }, setup.settings.retrySeconds * 1000);
}

async function openModel(selected: SelectedModel, { settings, variables }: ModelSetup): Promise<Model> {
  const { createFetch } = await import("./transport.js");
  const fetch = createFetch(selected.endpoint.url, variables, settings.timeoutSeconds);
  const apis = await selected.endpoint.connect(fetch);
  return new Model(selected, await lookUpModel(selected), fetch, apis);
}

class Gateway implements ModelGateway {
  private readonly restsUntil = new Map<Model, number>();

  constructor(
    private readonly models: Record<ModelRole, readonly Model[]>,
    private readonly patienceMs: number,
  ) {}

  describe(role: ModelRole): ModelInfo | undefined {
    const models = this.inOrder(role);
    const [next] = models;
    if (!next) return undefined;
    return {
      id: next.id,
      contextTokens: next.contextTokens,
      maxOutputTokens: next.maxOutputTokens,
      guided: next.selected.override.guided ?? next.selected.endpoint.guided,
      takesBatches: next.selected.endpoint.batchApi !== undefined,
      maxCostUsd: (input, output) => Math.max(...models.map((model) => model.maxCostUsd(input, output))),
    };
  }

  async complete(request: ModelRequest): Promise<ModelOutcome> {
    const models = this.inOrder(request.role);
    const { batch } = request;
    if (batch) {
      const model = models.find(({ id }) => id === batch.model);
      if (model) return (await import("./batch/ask-in-batch.js")).askInBatch(model, request, batch);
      return { ok: false, failure: "rejected", reason: `${batch.model} is no longer the run's model`, charges: [] };
    }
    const charges: Charge[] = [];
    const reasons: string[] = [];
    for (const [index, model] of models.entries()) {
      const remainingUsd = request.remainingUsd - totalUsd(charges);
      const outcome = await askWithRetries(model, { ...request, remainingUsd }, this.patienceMs / models.length);
      charges.push(...outcome.charges);
      if (outcome.ok) {
        this.restsUntil.delete(model);
        return { ...outcome, charges };
      }
      reasons.push(outcome.reason);
      if (isOutage(outcome.failure)) this.restsUntil.set(model, Date.now() + REST_MS);
      const fallback = models[index + 1];
      if (!fallback || !isOutage(outcome.failure) || totalUsd(charges) >= request.remainingUsd) {
        return { ...outcome, reason: reasons.join(" "), charges };
      }
      request.onNotice?.(`${outcome.reason} Falling back to ${fallback.id}.`);
    }
    return { ok: false, failure: "rejected", reason: `No model is set in models.${request.role}.`, charges };
  }

  private inOrder(role: ModelRole): Model[] {
    const now = Date.now();
    const resting = (model: Model) => Number((this.restsUntil.get(model) ?? 0) > now);
    return this.models[role].toSorted((a, b) => resting(a) - resting(b));
  }
}
