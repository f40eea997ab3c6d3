import type { PlanEntry } from "@agentclientprotocol/sdk";
import { type JournalEntry, lastEntry } from "../domain/journal.js";

const STAGES = ["admit", "prepare", "work", "prove", "publish", "follow"];

/** The harness's stages, with the agent's planned files in their midst. */
export function planOf(entries: readonly JournalEntry[]): PlanEntry[] {
  const entered = lastEntry(entries, "stage_entered");
  const stage = STAGES.indexOf(entered?.stage ?? "admit");
  const past = (name: string): boolean => stage > STAGES.indexOf(name);
  const plan = lastEntry(entries, "plan_set")?.plan;
  const changed = new Set(lastEntry(entries, "checkpoint_saved")?.changes.map(({ path }) => path));
  const published = (lastEntry(entries, "pull_request_published")?.seq ?? 0) > (entered?.seq ?? 0);
  const steps: (readonly [string, boolean])[] = [
    ["Prepare the sandbox", past("prepare")],
    [plan ? `Find the cause: ${plan.summary}` : "Find the cause", plan !== undefined],
    ...(plan?.files ?? []).map((path) => [`Change ${path}`, changed.has(path) || past("work")] as const),
    ["Prove the change", past("prove")],
    ["Leave a branch", published],
  ];
  const hasEnded = (lastEntry(entries, "run_ended")?.seq ?? 0) > (entered?.seq ?? 0);
  const current = hasEnded ? -1 : steps.findIndex(([, done]) => !done);
  return steps.map(([content, done], index) => ({
    content,
    priority: "medium",
    status: done ? "completed" : index === current ? "in_progress" : "pending",
  }));
}
