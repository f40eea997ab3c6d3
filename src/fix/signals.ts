import { type JournalEvent, lastEntry } from "../domain/journal.js";
import type { InboxItem, Signal, Stage } from "../domain/run.js";
import { mayApprove } from "./approvals.js";
import type { FixContext } from "./context.js";
import { hasConversation } from "./history.js";

export async function receive(context: FixContext, { id, signal }: InboxItem): Promise<JournalEvent[]> {
  return [{ type: "signal_received", signalId: id, signal }, ...(await consequences(context, signal))];
}

async function consequences(context: FixContext, signal: Signal): Promise<JournalEvent[]> {
  const { run, entries } = context.held;
  const enter = (stage: Stage): JournalEvent[] => [{ type: "stage_entered", stage }];
  if (run.finalStatus === "abandoned" || lastEntry(entries, "outcome_recorded")) return [];
  switch (signal.type) {
    case "cancel":
      if (run.status === "ended" && run.finalStatus === "ready_for_review") return [];
      return [{ type: "run_ended", finalStatus: "abandoned", reason: `Cancelled by ${signal.by}.` }];
    case "approve": {
      const request = run.status === "waiting" ? lastEntry(entries, "approval_requested") : undefined;
      return request?.subject === signal.subject && mayApprove(request, signal.by) ? enter(run.stage) : [];
    }
    case "retry":
      if (run.status === "waiting" || run.finalStatus === "ready_for_review") return [];
      // Before any work, starting over picks up a base in which the blocker may have been mended.
      return enter(hasConversation(entries) ? run.stage : "admit");
    case "revise": {
      if (!hasConversation(entries)) return enter("admit");
      const message = `A person has read your work and answers:\n\n${signal.text}\n\nGo on from the files as they are.`;
      return [...(await context.agent()).reply(message, "blocked"), ...enter("work")];
    }
  }
}
