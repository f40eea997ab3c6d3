import { createTwoFilesPatch, diffLines } from "diff";
import type { Attempt, Diff, Evaluation, FixAttempt } from "../../src/domain/evaluation.js";
import type { JournalEntry, JournalEvent } from "../../src/domain/journal.js";
import { NEW_RUN, progressAfter } from "../../src/domain/progress.js";
import type { NewRun, Store } from "../../src/ports/store.js";
import { newRun } from "./runs.js";

/** Each file as it was and as it is. */
export function diffOf(edits: Record<string, [before: string, after: string]>): Diff {
  const files = Object.entries(edits).map(([path, [before, after]]) => {
    const parts = diffLines(before, after);
    const lines = (side: "added" | "removed") => parts.reduce((sum, part) => sum + (part[side] ? part.count : 0), 0);
    return {
      path,
      status: "modified" as const,
      addedLines: lines("added"),
      removedLines: lines("removed"),
      binary: false,
    };
  });
  const text = Object.entries(edits).map(([path, texts]) => createTwoFilesPatch(`a/${path}`, `b/${path}`, ...texts));
  return { files, testPaths: Object.keys(edits).filter((path) => path.startsWith("test/")), text: text.join("") };
}

export const BUGGY = "export const add = (a, b) => a - b;\n";
export const fixWith = (operator: string, more = ""): Diff =>
  diffOf({ "src/add.js": [BUGGY, BUGGY.replace("-", operator) + more] });
const [RIGHT, WRONG] = [fixWith("+"), fixWith("*")];

export function fixAttempt(
  taskId: string,
  number: number,
  passed: boolean,
  more: Partial<FixAttempt> = {},
): FixAttempt {
  const { evaluationId = "e1" } = more;
  const labels = { id: taskId, title: `Fix ${taskId}`, repo: "/acme/shop", language: "javascript", kind: "bug" };
  return {
    ...{ type: "fix", evaluationId, number, passed, runId: `${evaluationId}-${taskId}-${number}` },
    task: { ...labels, base: "b", ticketFrom: "tracker", source: "issue" },
    ...{ finalStatus: "ready_for_review", reason: "It is proven.", verdict: "proven" },
    ...{ costUsd: 0.5, activeMs: 60_000, endedAt: 0, agent: passed ? RIGHT : WRONG, person: RIGHT },
    hiddenTests: { outcome: passed ? "passed" : "failed", stillFailing: passed ? [] : ["adds"], broken: [] },
    ...more,
  };
}

export function evaluationOf(attempts: readonly Attempt[]): Evaluation {
  return {
    ...{ id: attempts[0]?.evaluationId ?? "e1", set: "tasks.json", model: "anthropic/claude-sonnet-5-6", settings: {} },
    taskIds: [...new Set(attempts.map(({ task }) => task.id))],
    k: Math.max(...attempts.map(({ number }) => number)),
    createdAt: Date.now(),
  };
}

export const journalOf = (events: readonly JournalEvent[]): JournalEntry[] =>
  events.map((event, index) => ({ ...event, seq: index + 1, at: Date.now() }));

export const did = (kind: "edit" | "test" | "command", target = "src/add.js"): JournalEvent => {
  return { type: "tool_finished", callId: "c", name: kind, output: "", activity: { kind, target, result: "success" } };
};

export function charged(costUsd: number): JournalEvent {
  const usage = { inputTokens: 1, outputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0 };
  return { type: "model_charged", charge: { model: "made/up", usage, costUsd } };
}

export async function storeRun(store: Store, run: NewRun, events: readonly JournalEvent[]): Promise<void> {
  await store.runs.create(run);
  const lease = await store.leases.acquire(run.id, "test", 60_000, () => true);
  if (!lease) throw new Error(`Run ${run.id} is held.`);
  const entries = journalOf(events);
  await store.journals.append(lease, entries, progressAfter(NEW_RUN, entries));
  await store.leases.release(lease);
}

/** With a run and a short journal for each attempt. */
export async function storeEvaluation(store: Store, attempts: readonly Attempt[], bodyOf = (_: Attempt) => "") {
  const evaluation = evaluationOf(attempts);
  await store.evaluations.create(evaluation.id, evaluation);
  for (const attempt of attempts) {
    const { runId, task, finalStatus, reason, costUsd } = attempt;
    const { ticket, request, ...run } = newRun(runId);
    await storeRun(
      store,
      {
        ...run,
        ticket: { ...ticket, title: task.title, body: bodyOf(attempt) },
        request: { ...request, repo: task.repo, dryRun: "evaluation" },
      },
      [
        { type: "plan_set", plan: { summary: "", files: ["src/add.js"] } },
        ...[charged(costUsd), did("edit"), did("test")],
        { type: "run_ended", finalStatus, reason },
      ],
    );
    await store.evaluations.addAttempt(attempt);
  }
}
