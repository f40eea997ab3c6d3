import type { Advance } from "../../ports/workflow.js";
import type { Services } from "../services.js";
import { driveFix } from "./drive-fix.js";
import type { Driving } from "./drive-workflow.js";

/** Works on a stored run of any kind in this process, until it ends or waits for a person. */
export async function driveRun(services: Services, runId: string, driving: Driving): Promise<Advance> {
  const isReview = (await services.store.runs.get(runId))?.kind === "review";
  const drive = isReview ? (await import("../reviews/drive.js")).driveReview : driveFix;
  return drive(services, runId, driving);
}
