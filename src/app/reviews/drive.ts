import type { Advance } from "../../ports/workflow.js";
import { createReviewWorkflow } from "../../review/workflow.js";
import { type Driving, driveWorkflow, workflowParts } from "../runs/drive-workflow.js";
import type { Services } from "../services.js";

/** Works on a stored review in this process, until it ends. */
export function driveReview(services: Services, runId: string, driving: Driving): Promise<Advance> {
  return driveWorkflow(services, runId, driving, (fenced) =>
    createReviewWorkflow({
      ...workflowParts(fenced, driving.overrides),
      brief: async (run, settings) => (await import("./briefing.js")).briefReview(fenced, run, settings),
    }),
  );
}
