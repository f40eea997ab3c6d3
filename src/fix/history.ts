import { beginsAttempt } from "../domain/attempts.js";
import { entriesOf, type JournalEntry, lastEntry } from "../domain/journal.js";
import type { Ticket } from "../domain/ticket.js";
import type { HeldRun } from "../ports/workflow.js";
import { briefing } from "./campaign/history.js";

/** The ticket with what people have added since, so that no answer is lost to a late start or a compaction. */
export function answeredTicket({ run, entries }: HeldRun): Ticket {
  const answers = entriesOf(entries, "signal_received").flatMap(({ signal }) =>
    signal.type === "revise" ? `Added later:\n${signal.text}` : [],
  );
  const evidence = lastEntry(entries, "ticket_reproduced")?.evidence;
  const reproduced = evidence ? [`The harness reproduced it on the base:\n${evidence}`] : [];
  return {
    ...run.ticket,
    body: [run.ticket.body, ...reproduced, ...briefing(entries), ...answers].join("\n\n").trim(),
  };
}

export function hasConversation(entries: readonly JournalEntry[]): boolean {
  return entries.some((entry) => entry.type === "segment_started");
}

/** The entries since a person, CI or a conflict last sent the agent back to work. Each round and attempt has its own allowance of proofs. */
export function currentRound(entries: readonly JournalEntry[]): readonly JournalEntry[] {
  const start = entries.findLastIndex(
    (entry) =>
      entry.type === "round_started" ||
      beginsAttempt(entry) ||
      (entry.type === "signal_received" && entry.signal.type === "revise"),
  );
  return entries.slice(Math.max(0, start));
}

export function modelOf(entries: readonly JournalEntry[]): string {
  return lastEntry(entries, "model_replied")?.model ?? "none";
}

/** Whether the service is looking after an open pull request of this run. */
export function isFollowed({ run, entries }: HeldRun): boolean {
  const isOnForge = lastEntry(entries, "pull_request_published")?.pullRequest.number !== undefined;
  return run.request.served === true && isOnForge && run.status !== "ended";
}
