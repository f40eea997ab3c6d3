import { currentAttempt } from "../domain/attempts.js";
import { entriesOf, type JournalEvent } from "../domain/journal.js";
import type { ModelInfo } from "../ports/model.js";
import type { AgentState } from "./agent-state.js";
import type { AgentOptions } from "./agent-types.js";
import { Conversation } from "./conversation.js";
import { summarize } from "./summary.js";

/** Kept free for the reply and for the error in an estimate. */
const headroom = ({ contextTokens }: ModelInfo): number => Math.min(contextTokens / 5, 32_000);
/** A new segment must be this much smaller to be worth the lost detail and the lost cache. */
const WORTHWHILE_SHARE = 0.9;
const LONGEST_SUMMARY = 40_000;
/** For a model that takes over from a guided one. */
const GUIDED_SUMMARY = 8000;

/** The segment to send: a first one, the one under way, or a compacted one if that one is nearly full. */
export async function currentSegment(
  options: AgentOptions,
  current: () => AgentState,
  model: ModelInfo,
): Promise<Conversation> {
  const { conversation: old, overflowed, guided } = current();
  if (old && !guided) {
    const isFull = overflowed || old.tokens > model.contextTokens - headroom(model);
    if (!isFull || old.messages.length === 1) return old;
  }

  const { journal, system } = options;
  const tools = options.tools.map(({ spec }) => spec);
  const { text, instructionsLoaded } = await options.opening();
  const fixedBytes = new Conversation(system, tools, text).bytes;
  const entries = currentAttempt(journal.entries);
  const rest = old
    ? [summarize(entries, guided ? GUIDED_SUMMARY : Math.min(LONGEST_SUMMARY, (old.bytes - fixedBytes) / 4))]
    : entriesOf(entries, "agent_answered").map((answer) => answer.text);
  const opening = [text, ...rest].join("\n\n").toWellFormed();
  const fresh = new Conversation(system, tools, opening);
  if (old && !guided && !freesRoom(old, fresh, overflowed)) return old;

  const events: JournalEvent[] = [{ type: "segment_started", system, tools, opening }];
  if (instructionsLoaded.length > 0) events.push({ type: "instructions_loaded", paths: instructionsLoaded });
  await journal.append(events);
  if (old && !guided)
    options.onNotice?.(`Compacted the conversation from about ${old.tokens} tokens to ${fresh.tokens}.`);
  return fresh;
}

/** After an overflow the counts have proved wrong, so any saving is worth a try. */
function freesRoom(old: Conversation, fresh: Conversation, overflowed: boolean): boolean {
  return fresh.tokens <= old.tokens * WORTHWHILE_SHARE || (overflowed && fresh.bytes < old.bytes);
}
