import type { GuidedStep } from "../../domain/agent-events.js";
import { currentAttempt } from "../../domain/attempts.js";
import type { Message } from "../../domain/conversation.js";
import type { JournalEvent } from "../../domain/journal.js";
import type { ModelInfo } from "../../ports/model.js";
import type { AgentState } from "../agent-state.js";
import type { AgentOptions, AgentStep } from "../agent-types.js";
import { budgetStop, type StepSignals } from "../budget.js";
import { chargeEvents, record, recordFailure } from "../model-outcome.js";
import { inputCharge } from "../model-turn.js";
import type { Guide } from "./guide.js";
import type { Call, Question } from "./questions.js";
import { type Story, storyOf } from "./story.js";

const SYSTEM = "You are an expert programmer.";
const TOOLS = ["read_file", "plan", "edit_file", "write_file", "run_tests", "finish"];
const KEPT_EXCHANGES = 2;

interface Leading {
  readonly guide: Guide;
  readonly model: ModelInfo;
}

/** Takes the guide's next step. The model is asked only for what the harness cannot fill in. */
export async function takeGuidedTurn(
  options: AgentOptions,
  state: AgentState,
  { guide, model }: Leading,
  signals: StepSignals,
): Promise<AgentStep> {
  const story = storyOf(currentAttempt(options.journal.entries));
  if (story.opening === undefined) {
    const { text, instructionsLoaded: paths } = await guide.opening();
    const tools = options.tools.map(({ spec }) => spec).filter(({ name }) => TOOLS.includes(name));
    const started = { type: "segment_started", system: SYSTEM, tools, opening: text, guided: true } as const;
    return record(options, paths.length > 0 ? [started, { type: "instructions_loaded", paths }] : [started]);
  }
  const direction = await guide.next(story);
  if ("stop" in direction) return record(options, [], direction.stop);
  if ("calls" in direction) return record(options, directed(options, direction.step, direction.calls));
  return ask(options, state, model, { ...direction, messages: messagesFor(story, direction) }, signals);
}

function directed({ journal }: AgentOptions, step: GuidedStep, calls: readonly Call[]): JournalEvent[] {
  const numbered = calls.map((call, index) => ({ id: `guided_${journal.entries.length}_${index}`, ...call }));
  return calls.length > 0 ? [{ type: "calls_directed", step, calls: numbered }] : [];
}

/** Each step is a conversation of its own, so that a wrong test does not mislead the fix. Its first question shows the code. */
function messagesFor({ opening, moves }: Story, { step, text }: Question): Message[] {
  const exchanges = moves.filter((move) => move.step === step && move.question !== undefined);
  const kept = exchanges.filter((_, index) => index === 0 || index >= exchanges.length - KEPT_EXCHANGES);
  const turns = [...kept.flatMap(({ question = "", answer }) => [question, answer || "(no reply)"]), text];
  return turns.map((words, index) =>
    index % 2 === 1
      ? { role: "assistant", text: words, calls: [] }
      : { role: "user", text: index === 0 ? `${opening}\n\n${words}` : words },
  );
}

async function ask(
  options: AgentOptions,
  state: AgentState,
  model: ModelInfo,
  { step, text, form, maxOutputTokens, messages, callsFor }: Question & { readonly messages: Message[] },
  { signal, isOutOfTime }: StepSignals,
): Promise<AgentStep> {
  const { journal, models, budget, onNotice } = options;
  const tokens = Math.ceil(JSON.stringify([SYSTEM, messages]).length / 3);
  const reservedUsd = model.maxCostUsd(tokens, maxOutputTokens);
  const remainingUsd = budget.usd - state.spend.usd;
  if (reservedUsd > remainingUsd) return budgetStop("usd", budget, state.spend);
  if (state.spend.steps >= budget.steps) return budgetStop("steps", budget, state.spend);

  await journal.append([
    { type: "guide_asked", step, text },
    { type: "model_requested", model: model.id, reservedUsd, ifLost: inputCharge(model, tokens) },
  ]);
  const request = { system: SYSTEM, tools: [], messages, form, maxOutputTokens, signal, remainingUsd, onNotice };
  const outcome = await models.complete({ role: "strong", ...request });
  if (outcome.ok) {
    const { model, message, truncated } = outcome;
    return record(options, [
      ...chargeEvents(outcome),
      { type: "model_replied", model, message: { role: "assistant", text: message.text, calls: [] }, truncated },
      ...directed(options, step, truncated ? [] : callsFor(message.text)),
    ]);
  }
  const { failure, reason } = outcome;
  if (failure === "context_overflow") {
    const questions = ["Can its contextTokens under models.overrides be raised, or the ticket be shortened?"];
    const events: JournalEvent[] = [...chargeEvents(outcome), { type: "model_failed", failure, reason }];
    return record(options, events, { cause: "context", reason, questions });
  }
  const stopped = await recordFailure(options, state, outcome);
  return isOutOfTime() ? budgetStop("minutes", budget, state.spend) : stopped;
}
