import type { Charge } from "../domain/conversation.js";
import { PullwrightError } from "../domain/errors.js";
import type { ModelInfo, ModelRequest } from "../ports/model.js";
import type { AgentState } from "./agent-state.js";
import type { AgentOptions, AgentStep } from "./agent-types.js";
import { openBatch } from "./batch-turn.js";
import { affordableOutput, budgetStop, type StepSignals } from "./budget.js";
import { contextStop, record, recordFailure, recordReply } from "./model-outcome.js";
import { currentSegment } from "./segments.js";

/** Output allowances, in tokens. The window may be smaller than described, hence less after an overflow. */
const OUTPUT = { least: 512, afterOverflow: 4096, most: 32_000 };
/** Providers frame the messages and add a preamble on tools. */
const PROVIDER_OVERHEAD_TOKENS = 600;
/** About what a screenshot costs. Images get a tenth of the window, which is within the room that compaction leaves. */
const IMAGES = { tokensEach: 3000, share: 0.1 };

/** Reserves the worst case of one request, makes it, and records its cost together with its outcome. */
export async function takeModelTurn(
  options: AgentOptions,
  current: () => AgentState,
  { signal, isOutOfTime }: StepSignals,
): Promise<AgentStep> {
  const { journal, models, budget } = options;
  const model = models.describe("strong");
  if (!model) throw new PullwrightError("config", "No model is set.", "Pass --model PROVIDER/NAME.");
  const state = current();
  const remainingUsd = budget.usd - state.spend.usd;
  if (remainingUsd <= 0) return budgetStop("usd", budget, state.spend);
  if (state.spend.steps >= budget.steps) return budgetStop("steps", budget, state.spend);

  const segment = await currentSegment(options, current, model);
  const { system, tools, messages } = segment;
  const mostImages = Math.floor((model.contextTokens * IMAGES.share) / IMAGES.tokensEach);
  const images = (await options.images?.())?.slice(0, mostImages) ?? [];
  // From the first reply on, the provider's own count includes them.
  const imageTokens = messages.length === 1 ? images.length * IMAGES.tokensEach : 0;
  const tokens = segment.tokens + imageTokens + PROVIDER_OVERHEAD_TOKENS;
  const room = model.contextTokens - tokens;
  if (room < OUTPUT.least) {
    const size = `about ${tokens} tokens, and ${model.id} has room for ${model.contextTokens}`;
    return record(options, [], contextStop(`The conversation takes ${size}.`));
  }
  const wanted = Math.min(model.maxOutputTokens, state.overflowed ? OUTPUT.afterOverflow : OUTPUT.most, room);
  const maxOutputTokens = affordableOutput(model, tokens, wanted, remainingUsd);
  if (maxOutputTokens < Math.min(wanted, OUTPUT.least)) return budgetStop("usd", budget, state.spend);

  const reservedUsd = model.maxCostUsd(tokens, maxOutputTokens);
  const reservation = { type: "model_requested", model: model.id, reservedUsd } as const;
  const request: ModelRequest = {
    role: "strong",
    system,
    tools,
    messages: [...messages],
    images,
    maxOutputTokens,
    signal,
    remainingUsd,
    onNotice: options.onNotice,
  };
  if (options.batch && model.takesBatches && !state.batchFailed) return openBatch(options, state, request, reservation);
  await journal.append([{ ...reservation, ifLost: inputCharge(model, tokens) }]);
  const outcome = await models.complete(request);
  const step = await (outcome.ok ? recordReply(options, state, outcome) : recordFailure(options, state, outcome));
  return !outcome.ok && isOutOfTime() ? budgetStop("minutes", budget, state.spend) : step;
}

export function inputCharge(model: ModelInfo, inputTokens: number): Charge {
  const usage = { inputTokens, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
  return { model: model.id, usage, costUsd: model.maxCostUsd(inputTokens, 0), estimated: true };
}
