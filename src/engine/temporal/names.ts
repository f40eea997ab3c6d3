import type { TurnQueue } from "../../ports/fleet.js";
import type { NextStep } from "../fleet/next-step.js";

/** Histories hold all of these names, so none can change while a run is in flight. */
export const WORKFLOW_TYPE = "pullwrightRun";
export const TURN_SIGNAL = "turn";

/** Workflow tasks share the looks' queue: both are brief, and every worker takes them. */
export const taskQueueOf = (queue: TurnQueue): string => `pullwright-${queue}`;
export const workflowIdOf = (runId: string): string => `pullwright-run-${runId}`;

export type TurnSignal = [queue: TurnQueue, leaseMs: number];

export interface Activities {
  advance(runId: string, queue: TurnQueue): Promise<NextStep>;
}
