import { nextSignal } from "../agent/between-steps.js";
import { explain, isErrorOfKind } from "../domain/errors.js";
import { type JournalEvent, lastEntry } from "../domain/journal.js";
import { RemoteError } from "../domain/remote-error.js";
import type { InboxItem, ReviewStage } from "../domain/run.js";
import type { HeldRun, Workflow } from "../ports/workflow.js";
import { failReview } from "./completion.js";
import { ReviewContext, type ReviewParts } from "./context.js";
import { enter } from "./history.js";
import { admit } from "./stages/admit.js";
import { find } from "./stages/find.js";
import { prove } from "./stages/prove.js";
import { blocked, publish } from "./stages/publish.js";
import { verify } from "./stages/verify.js";

/** Does one step of a stage, and gives the events that record it. A stage passes over what the journal shows as done. */
type StageStep = (context: ReviewContext, signal: AbortSignal) => Promise<readonly JournalEvent[]>;

const STAGES: Readonly<Record<ReviewStage, StageStep>> = { admit, prove, find, verify, publish };

export function createReviewWorkflow(parts: ReviewParts): Workflow {
  return (held) => {
    let context = new ReviewContext(parts, held);
    return {
      async advance(signal) {
        const item = await nextSignal(held);
        const events = item ? receive(held, item) : await step(context, signal);
        await context.recordNotices();
        await held.append(events);
        if (item?.signal.type === "retry") {
          // It may bring another budget.
          await context.close();
          context = new ReviewContext(parts, held);
        }
        const hasMore = held.run.status === "active" || (await held.pendingSignals()).length > 0;
        return { kind: hasMore ? "continue" : "done" };
      },
      close: () => context.close(),
    };
  };
}

async function step(context: ReviewContext, signal: AbortSignal): Promise<readonly JournalEvent[]> {
  const { status, stage } = context.held.run;
  if (status !== "active") return [];
  try {
    return await STAGES[stage as ReviewStage](context, signal);
  } catch (error) {
    const isExpected = isErrorOfKind(error, "config", "usage", "environment", "git", "sandbox", "workspace", "remote");
    if (signal.aborted || !isExpected) throw error;
    // `forge_unavailable` tells the service that waiting may be the cure.
    if (error instanceof RemoteError && error.isPassing) return [blocked("forge_unavailable", explain(error))];
    return stage === "publish"
      ? [blocked(error.kind, explain(error))]
      : failReview(context, error.kind, explain(error));
  }
}

function receive({ run, entries }: HeldRun, { id, signal }: InboxItem): JournalEvent[] {
  const received: JournalEvent = { type: "signal_received", signalId: id, signal };
  if (run.finalStatus === "abandoned" || run.finalStatus === "ready_for_review") return [received];
  if (signal.type === "cancel") {
    return [received, { type: "run_ended", finalStatus: "abandoned", reason: `Cancelled by ${signal.by}.` }];
  }
  if (signal.type !== "retry") return [received];
  const status = lastEntry(entries, "review_completed")?.review.status ?? "failed";
  return [received, enter(status === "failed" ? "admit" : "publish")];
}
