import type { AgentStop } from "../domain/agent-events.js";
import type { Charge } from "../domain/conversation.js";
import { PullwrightError } from "../domain/errors.js";
import type { JournalEvent } from "../domain/journal.js";
import { oneLine } from "../domain/text.js";
import type { ModelInfo, ModelOutcome } from "../ports/model.js";
import type { AgentState } from "./agent-state.js";
import type { AgentOptions, AgentStep } from "./agent-types.js";
import { affordableOutput, budgetStop, type StepSignals } from "./budget.js";
import { currentSegment } from "./segments.js";

/** Output allowances, in tokens. The window may be smaller than described, hence less after an overflow. */
const OUTPUT = { least: 512, afterOverflow: 4096, most: 32_000 };
/** Providers frame the messages and add a preamble on tools. */
const PROVIDER_OVERHEAD_TOKENS = 600;
/** About what a screenshot costs. Images get a tenth of the window, which is within the room that compaction leaves. */
const IMAGES = { tokensEach: 3000, share: 0.1 };
const MOST_NUDGES = 3;
const NUDGE =
  "Nobody reads your messages while you work. Go on with a tool call: finish if you are done, hand_back if you cannot go on.";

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
  await journal.append([{ type: "model_requested", model: model.id, reservedUsd, ifLost: inputCharge(model, tokens) }]);
  const outcome = await models.complete({
    role: "strong",
    system,
    tools,
    messages: [...messages],
    images,
    maxOutputTokens,
    signal,
    remainingUsd,
    onNotice: options.onNotice,
  });
  const step = await (outcome.ok ? recordReply(options, state, outcome) : recordFailure(options, state, outcome));
  return !outcome.ok && isOutOfTime() ? budgetStop("minutes", budget, state.spend) : step;
}

function inputCharge(model: ModelInfo, inputTokens: number): Charge {
  const usage = { inputTokens, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
  return { model: model.id, usage, costUsd: model.maxCostUsd(inputTokens, 0), estimated: true };
}

const chargeEvents = ({ charges }: ModelOutcome): JournalEvent[] =>
  charges.map((charge) => ({ type: "model_charged", charge }));

function recordReply(options: AgentOptions, state: AgentState, outcome: ModelOutcome & { ok: true }) {
  const { model, message, truncated } = outcome;
  const events: JournalEvent[] = [...chargeEvents(outcome), { type: "model_replied", model, message, truncated }];
  if (message.calls.length > 0) return record(options, events);
  if (state.idleReplies < MOST_NUDGES) {
    const { nudge = NUDGE } = options;
    const text = truncated ? `Your reply hit the output limit. ${nudge}` : nudge;
    return record(options, [...events, { type: "message_added", text }]);
  }
  const lastWords = oneLine(message.text, 600) || "(nothing)";
  const reason = `The model replied ${MOST_NUDGES + 1} times in a row without calling a tool. It last said: ${lastWords}`;
  return record(options, events, { cause: "stuck", reason, questions: [] });
}

async function recordFailure(
  options: AgentOptions,
  state: AgentState,
  outcome: ModelOutcome & { ok: false },
): Promise<AgentStep> {
  const { failure, reason } = outcome;
  const events: JournalEvent[] = [...chargeEvents(outcome), { type: "model_failed", failure, reason }];
  if (failure === "refused") return record(options, events, { cause: failure, reason, questions: [] });
  if (failure === "context_overflow")
    return record(options, events, state.overflowed ? contextStop(reason) : undefined);
  await options.journal.append(events);
  return { kind: "stopped", cause: failure, reason, questions: [] };
}

function contextStop(detail: string): AgentStop {
  const reason = `The request does not fit the model's context window, and compaction cannot free enough. ${detail}`;
  return {
    cause: "context",
    reason,
    questions: ["Can the ticket be shortened, or a model with a larger window used?"],
  };
}

async function record({ journal }: AgentOptions, events: JournalEvent[], stop?: AgentStop): Promise<AgentStep> {
  await journal.append(stop ? [...events, { type: "agent_stopped", stop }] : events);
  return stop ? { kind: "stopped", ...stop } : { kind: "continue" };
}
