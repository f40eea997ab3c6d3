import type { JournalEvent } from "../../src/domain/journal.js";
import type { FinalStatus, Signal } from "../../src/domain/run.js";
import { drive } from "../../src/engine/drive.js";
import type { SchedulerParts } from "../../src/engine/scheduler.js";
import type { Store } from "../../src/ports/store.js";
import type { HeldRun, Workflow } from "../../src/ports/workflow.js";

type Step = (held: HeldRun, signal: AbortSignal) => Promise<readonly JournalEvent[]> | readonly JournalEvent[];

export interface Script {
  /** One step of an active run. */
  work: Step;
  /** One look at an open pull request. */
  look?: Step;
  /** How soon an open pull request is looked at again, unasked. */
  lookMs?: number;
}

export const SILENT = { onEntry() {}, onAnnouncement() {} };
export const WORKING: JournalEvent = { type: "stage_entered", stage: "work" };

export const ended = (finalStatus: FinalStatus, cause?: string, questions: string[] = []): JournalEvent => ({
  type: "run_ended",
  finalStatus,
  reason: `It ended as ${finalStatus}.`,
  handBack: cause ? { cause, tried: [], questions } : undefined,
});

export const published = (number: number, { draft = false, branch = "fix", url = "" } = {}): JournalEvent[] => [
  { type: "branch_pushed", branch: { name: branch, commit: "c0ffee" } },
  { type: "pull_request_published", pullRequest: { title: "Fix", body: "", branch, base: "main", number, draft, url } },
  { type: "stage_entered", stage: "follow" },
  { type: "run_following", finalStatus: "ready_for_review", reason: "It is open." },
];

function consequence(signal: Signal): JournalEvent {
  if (signal.type !== "cancel") return WORKING;
  return { type: "run_ended", finalStatus: "abandoned", reason: `Cancelled by ${signal.by}.` };
}

/** Drives runs through the real engine, with a workflow that takes signals as the fix workflow does and follows `script`. */
export function scriptedDrive(store: Store, script: Script, leaseMs?: number): SchedulerParts["drive"] {
  const workflow: Workflow = (held) => ({
    async advance(signal) {
      const pending = await held.pendingSignals();
      const { status } = held.run;
      const item =
        pending.find((each) => each.signal.type === "cancel") ?? (status === "active" ? undefined : pending[0]);
      if (item)
        await held.append([
          { type: "signal_received", signalId: item.id, signal: item.signal },
          consequence(item.signal),
        ]);
      else if (status === "active") await held.append(await script.work(held, signal));
      else if (status === "following") await held.append((await script.look?.(held, signal)) ?? []);
      if (held.run.status === "active") return { kind: "continue" };
      if (held.run.status === "ended") return { kind: "done" };
      return { kind: "wait", until: script.lookMs && Date.now() + script.lookMs };
    },
    async close() {},
  });
  return (runId, { signal, ...how }) => drive({ store, workflow, leaseMs, ...how }, runId, signal);
}

/** A step that lasts until it is cut short. */
export function endless(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
  });
}
