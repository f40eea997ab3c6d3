import {
  condition,
  continueAsNew,
  defineSignal,
  proxyActivities,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import type { TurnQueue } from "../../ports/fleet.js";
import type { NextStep } from "../fleet/next-step.js";
import { type Activities, TURN_SIGNAL, type TurnSignal, taskQueueOf } from "./names.js";

/** About 20 turns. A worker that has not got the workflow in memory replays all of its history. */
const MOST_EVENTS = 200;

/**
 * Sequences one run's turns, and waits between them. Everything else is in the store.
 * Runs in flight replay this code after an upgrade, so a change to its commands, or to MOST_EVENTS, needs `patched()`.
 */
export async function pullwrightRun(runId: string, leaseMs: number, next: NextStep = { kind: "wait" }): Promise<void> {
  let called: TurnQueue | undefined;
  setHandler(defineSignal<TurnSignal>(TURN_SIGNAL), (queue, currentLeaseMs) => {
    called = queue;
    leaseMs = currentLeaseMs;
  });

  while (next.kind !== "done" || called) {
    if (workflowInfo().historyLength > MOST_EVENTS) {
      await continueAsNew<typeof pullwrightRun>(runId, leaseMs, called ? { kind: "continue", queue: "looks" } : next);
    }
    if (next.kind === "wait" && !called) {
      const isCalled = (): boolean => called !== undefined;
      await (next.ms === undefined ? condition(isCalled) : condition(isCalled, next.ms));
    }
    const queue: TurnQueue = next.kind === "continue" ? next.queue : (called ?? "looks");
    called = undefined;
    next = await activitiesOn(queue, leaseMs).advance(runId, queue);
    // A call that came meanwhile may be for the turn just taken, and must not wait for a place to find that out.
    called &&= "looks";
  }
}

function activitiesOn(queue: TurnQueue, leaseMs: number): Activities {
  return proxyActivities<Activities>({
    taskQueue: taskQueueOf(queue),
    heartbeatTimeout: leaseMs,
    startToCloseTimeout: "1 day",
    // Only a lost worker or database fails it, so it is tried for good. A run's own failures are counted in the store.
    retry: { initialInterval: "1 second", maximumInterval: "10 seconds" },
  });
}
