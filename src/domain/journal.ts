import type { AgentEvent } from "./agent-events.js";
import type { CampaignEvent } from "./campaign.js";
import type { ToolCall } from "./conversation.js";
import type { FollowEvent } from "./follow-events.js";
import type { ReviewEvent } from "./review-events.js";
import type { RunEvent } from "./run-events.js";

export type JournalEvent = RunEvent | AgentEvent | FollowEvent | ReviewEvent | CampaignEvent;

export type JournalEntry = JournalEvent & {
  /** Counts from 1 within the run. */
  readonly seq: number;
  /** Milliseconds since the epoch. */
  readonly at: number;
};

export type EntryOf<Type extends JournalEntry["type"]> = Extract<JournalEntry, { type: Type }>;

export function entriesOf<Type extends JournalEntry["type"]>(
  entries: readonly JournalEntry[],
  type: Type,
): EntryOf<Type>[] {
  return entries.filter((entry): entry is EntryOf<Type> => entry.type === type);
}

/** Every tool call that was asked for, by the model or by its guide. */
export const callsIn = (entries: readonly JournalEntry[]): ToolCall[] =>
  entries.flatMap((entry) => {
    if (entry.type === "calls_directed") return entry.calls;
    return entry.type === "model_replied" ? entry.message.calls : [];
  });

export function lastEntry<Type extends JournalEntry["type"]>(
  entries: readonly JournalEntry[],
  type: Type,
): EntryOf<Type> | undefined {
  return entries.findLast((entry): entry is EntryOf<Type> => entry.type === type);
}
