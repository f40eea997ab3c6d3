import type { AgentStop } from "../domain/agent-events.js";
import type { JournalEvent } from "../domain/journal.js";
import { oneLine } from "../domain/text.js";
import type { ModelOutcome } from "../ports/model.js";
import type { AgentState } from "./agent-state.js";
import type { AgentOptions, AgentStep } from "./agent-types.js";

const MOST_NUDGES = 3;
const NUDGE =
  "Nobody reads your messages while you work. Go on with a tool call: finish if you are done, hand_back if you cannot go on.";

export const chargeEvents = ({ charges }: ModelOutcome): JournalEvent[] =>
  charges.map((charge) => ({ type: "model_charged", charge }));

export function recordReply(
  options: AgentOptions,
  state: AgentState,
  outcome: ModelOutcome & { ok: true },
  before: JournalEvent[] = [],
) {
  const { model, message, truncated } = outcome;
  const events: JournalEvent[] = [
    ...before,
    ...chargeEvents(outcome),
    { type: "model_replied", model, message, truncated },
  ];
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

export async function recordFailure(
  options: AgentOptions,
  state: AgentState,
  outcome: ModelOutcome & { ok: false },
  before: JournalEvent[] = [],
): Promise<AgentStep> {
  const { failure, reason } = outcome;
  const events: JournalEvent[] = [...before, ...chargeEvents(outcome), { type: "model_failed", failure, reason }];
  if (failure === "refused") return record(options, events, { cause: failure, reason, questions: [] });
  if (failure === "context_overflow")
    return record(options, events, state.overflowed ? contextStop(reason) : undefined);
  await options.journal.append(events);
  return { kind: "stopped", cause: failure, reason, questions: [] };
}

export function contextStop(detail: string): AgentStop {
  const reason = `The request does not fit the model's context window, and compaction cannot free enough. ${detail}`;
  return {
    cause: "context",
    reason,
    questions: ["Can the ticket be shortened, or a model with a larger window used?"],
  };
}

export async function record({ journal }: AgentOptions, events: JournalEvent[], stop?: AgentStop): Promise<AgentStep> {
  await journal.append(stop ? [...events, { type: "agent_stopped", stop }] : events);
  return stop ? { kind: "stopped", ...stop } : { kind: "continue" };
}
