import { randomUUID } from "node:crypto";
import { PullwrightError } from "../../domain/errors.js";
import { lastEntry } from "../../domain/journal.js";
import type { Run, Signal } from "../../domain/run.js";
import { visibleMarkdown } from "../../domain/visible-markdown.js";
import { mayApprove } from "../../fix/approvals.js";
import type { Services } from "../services.js";

function post({ store }: Services, run: Run, signal: Signal): Promise<void> {
  return store.inbox.post(run.id, { id: randomUUID(), signal });
}

function refuseIfCancelled(run: Run): void {
  if (run.finalStatus !== "abandoned") return;
  throw new PullwrightError("usage", `Run ${run.id} was cancelled.`, "Give its ticket to `pullwright run --again`.");
}

export function cancelRun(services: Services, run: Run, by: string): Promise<void> {
  return post(services, run, { type: "cancel", by });
}

function isStopped({ status, finalStatus }: Run): boolean {
  return (
    status === "deferred" || (status !== "waiting" && (finalStatus === "blocked" || finalStatus === "needs_human"))
  );
}

/** Lets a run that was blocked or handed back go on from where it stands, with a new budget if one is given. */
export async function retryRun(services: Services, run: Run, by: string, budgetUsd?: number): Promise<void> {
  if (isStopped(run)) return post(services, run, { type: "retry", by, budgetUsd });
  if (budgetUsd === undefined) return;
  const cure = "Give it once the run is blocked or has been handed back.";
  throw new PullwrightError("usage", `Run ${run.id} has not stopped, so it cannot take a new budget.`, cure);
}

export async function reviseRun(services: Services, run: Run, by: string, text: string): Promise<void> {
  refuseIfCancelled(run);
  if (run.kind === "review") throw new PullwrightError("usage", `Run ${run.id} is a review, which takes no revision.`);
  if (text.trim() === "") throw new PullwrightError("usage", "The revision is empty.", "Say what should change.");
  await post(services, run, { type: "revise", by, text: visibleMarkdown(text).trim().toWellFormed() });
}

/** `subject` is what the person saw. If the run now asks for something else, that is not approved. */
export async function approveRun(services: Services, run: Run, by: string, subject?: string): Promise<void> {
  refuseIfCancelled(run);
  const request = lastEntry(await services.store.journals.read(run.id), "approval_requested");
  if (run.status !== "waiting" || !request) {
    throw new PullwrightError(
      "usage",
      `Run ${run.id} is not waiting for approval.`,
      `See \`pullwright runs show ${run.id}\`.`,
    );
  }
  if (subject !== undefined && subject !== request.subject) {
    throw new PullwrightError("usage", `Run ${run.id} is now waiting for something else.`, "Read its request again.");
  }
  if (!mayApprove(request, by)) {
    throw new PullwrightError(
      "usage",
      `${by} asked for run ${run.id}, and so cannot approve it.`,
      "The setting policy.separateApprover needs another person to do that.",
    );
  }
  await post(services, run, { type: "approve", by, subject: request.subject });
}
