import type { Charge } from "../../domain/conversation.js";
import { MINUTE_MS } from "../../domain/durations.js";
import { oneLine } from "../../domain/text.js";
import type { BatchRequest, ModelFailure, ModelOutcome, ModelRequest } from "../../ports/model.js";
import { attempt } from "../attempt.js";
import { HttpRefusal, type Send, senderTo } from "../json-request.js";
import type { Model } from "../model.js";
import { classify } from "../problem.js";
import { estimateInputTokens, toCallOptions } from "../prompt.js";
import type { Pricing } from "../providers/provider.js";
import type { BatchApi } from "./batch-api.js";
import { plainRequest, replying } from "./whole-reply.js";

/** Both providers take half of the price. */
const DISCOUNT = 0.5;
/** A batch expires after 24 hours. */
const GIVE_UP_MS = 26 * 60 * MINUTE_MS;
/** How far a batch's time of creation may lie from the record of the intent, given two clocks and an upload. */
const SLACK_MS = 10 * MINUTE_MS;

/**
 * Submits a request, or looks once at how it stands. Any failure but `pending` means that the batch is over,
 * and that the request may be sent by itself.
 */
export async function askInBatch(model: Model, request: ModelRequest, batch: BatchRequest): Promise<ModelOutcome> {
  const { endpoint, hideSecrets } = model.selected;
  const { key, openedAt } = batch;
  const { costUsd, estimated } = model.facts.pricing;
  const pricing: Pricing = { estimated, costUsd: (usage) => DISCOUNT * costUsd(usage) };
  const estimatedInputTokens = estimateInputTokens(request);
  let batchId = batch.id;

  function unanswered(failure: ModelFailure, detail: string, charges: Charge[] = []): ModelOutcome {
    return { ok: false, failure, reason: oneLine(hideSecrets(detail), 400).toWellFormed(), charges, batchId };
  }

  /** It may have been answered, and so billed. */
  function lost(detail: string): ModelOutcome {
    const usage = { inputTokens: estimatedInputTokens, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
    return unanswered("unavailable", detail, [
      { model: model.id, usage, costUsd: pricing.costUsd(usage), estimated: true },
    ]);
  }

  const pending = (detail = ""): ModelOutcome =>
    Date.now() - openedAt > GIVE_UP_MS ? lost(detail || "it did not end in time") : unanswered("pending", detail);

  async function look(api: BatchApi, send: Send): Promise<ModelOutcome> {
    if (!batchId) {
      const found = await api.find(send, key, { from: openedAt - SLACK_MS, to: openedAt + SLACK_MS });
      if (found === "undecided") return pending();
      if (!found) return unanswered("unavailable", "it did not reach the provider");
      batchId = found.id;
    }
    const news = await api.read(send, key, batchId);
    if (news.state === "answered") return readAnswer(news.body);
    return news.state === "pending" ? pending() : unanswered("rejected", news.detail);
  }

  async function readAnswer(body: unknown): Promise<ModelOutcome> {
    const api = await replying(endpoint, body);
    const options = toCallOptions(request, api, model.id);
    const result = await attempt({ modelId: model.id, api, pricing, request, options, estimatedInputTokens });
    if (!result.charge) return request.signal.aborted ? pending() : lost(result.problem?.detail ?? "");
    const charges = [result.charge];
    if (result.problem) return unanswered(result.problem.failure, result.problem.detail, charges);
    return { ok: true, model: model.id, message: result.message, truncated: result.truncated, charges };
  }

  const api = await endpoint.batchApi?.();
  if (!api) return lost(`${model.id} has no batch API`);
  const maxOutputTokens = Math.min(request.maxOutputTokens, model.maxOutputTokens);
  const plain = await plainRequest(endpoint, { ...request, maxOutputTokens }, model.id);
  const send = senderTo(endpoint.url, model.fetch, plain.headers, request.signal);
  try {
    if (!batch.isNew) return await look(api, send);
    batchId = await api.submit(send, key, plain);
    return pending();
  } catch (error) {
    const { failure, detail } = classify(error);
    const status = error instanceof HttpRefusal ? error.statusCode : 0;
    // After any other failure to submit, the batch may exist all the same, and the next look searches for it.
    if (batch.isNew && ((status >= 400 && status < 500) || status === 501)) return unanswered("rejected", detail);
    if (status === 404) return lost(detail);
    return failure === "unauthorized" ? unanswered(failure, detail) : pending(detail);
  }
}
