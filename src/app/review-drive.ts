import { drive } from "../engine/drive.js";
import { redactedJournal } from "../policy/redacted-ports.js";
import type { Advance } from "../ports/workflow.js";
import { createReviewWorkflow } from "../review/workflow.js";
import { type Driving, workflowParts } from "./drive-fix.js";
import { briefReview } from "./review-briefing.js";
import type { Services } from "./services.js";

/** Works on a stored review in this process, until it ends. */
export function driveReview(services: Services, runId: string, driving: Driving): Promise<Advance> {
  const { observer, signal, overrides, mayGoOn } = driving;
  const workflow = createReviewWorkflow({
    ...workflowParts(services, overrides),
    brief: (run, settings) => briefReview(services, run, settings),
  });
  const parts = { store: services.store, workflow: redactedJournal(workflow, services.redactor), observer, mayGoOn };
  return drive(parts, runId, signal);
}
