import Sqlite from "better-sqlite3";
import type { JournalEntry, JournalEvent } from "../../src/domain/journal.js";
import type { PostedFinding } from "../../src/domain/posted-finding.js";
import { NEW_RUN, progressAfter } from "../../src/domain/progress.js";
import type { Proof, Verdict } from "../../src/domain/proof.js";
import type { Review } from "../../src/domain/review.js";
import type { FinalStatus, Outcome, RunKind, RunRequest, Signal, Stage } from "../../src/domain/run.js";
import { openSqliteStore } from "../../src/store/sqlite.js";
import { newRun } from "./runs.js";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A number lets that many milliseconds pass. */
export type Happening = JournalEvent | number;

/** A run that took place at a known time. */
export interface PastRun {
  readonly id: string;
  readonly kind?: RunKind;
  readonly title?: string;
  readonly request: RunRequest;
  readonly createdAt: number;
  readonly happenings: readonly Happening[];
}

export const onForge = (path: string, requestedBy = "dana"): RunRequest => ({
  repo: `https://git.example/${path}.git`,
  requestedBy,
  served: true,
  forge: { name: "work", path },
});

export const enter = (stage: Stage): JournalEvent => ({ type: "stage_entered", stage });
export const signalled = (signal: Signal): JournalEvent => ({ type: "signal_received", signalId: signal.type, signal });
/** Time in which no process worked on the run. */
export const idle = (ms: number): Happening[] => [ms, { type: "run_resumed" }];

export function asked(costUsd: number, inputTokens = 1000, cacheReadTokens = 0): JournalEvent[] {
  const model = "anthropic/claude-sonnet-5-6";
  const usage = { inputTokens, cacheReadTokens, outputTokens: 100, cacheWriteTokens: 0 };
  return [
    { type: "model_charged", charge: { model, usage, costUsd, estimated: false } },
    { type: "model_replied", model, message: { role: "assistant", text: "Next.", calls: [] } },
  ];
}

export const ran = (target: string, output: string, errorKey?: string): JournalEvent => ({
  type: "tool_finished",
  callId: "call",
  name: "run",
  output,
  activity: { kind: "command", target, result: errorKey ? "failed" : "success" },
  repeatKey: target,
  errorKey,
});

export function proved(verdict: Verdict): JournalEvent[] {
  const tree = { commit: "c0ffee", tree: "7ee" };
  const tests = { failToPass: [], broken: [], alreadyFailing: [], flaky: [], notRun: [], hunks: [], checks: [] };
  const findings = { provesNothing: [], brokenCommands: [], lost: [], bent: [], blockers: [] };
  const runs = { verification: [], runs: [], repeat: "pullwright verify" };
  const proof: Proof = { verdict, reason: `It is ${verdict}.`, base: tree, head: tree, ...tests, ...findings, ...runs };
  return [enter("prove"), { type: "proof_recorded", proof }];
}

export const PUBLISHED: JournalEvent[] = [
  enter("publish"),
  { type: "pull_request_published", pullRequest: { title: "Fix", body: "", branch: "fix", base: "main" } },
];
export const OPENED: JournalEvent[] = [
  ...PUBLISHED,
  { type: "run_following", finalStatus: "ready_for_review", reason: "It is open." },
];
export const REVISED: JournalEvent = {
  type: "round_started",
  from: "c0ffee",
  round: { cause: "review", requests: [] },
};

export const stopped = (finalStatus: FinalStatus, cause?: string): JournalEvent => ({
  type: "run_ended",
  finalStatus,
  reason: `It ended as ${cause ?? finalStatus}.`,
  handBack: cause ? { cause, tried: [], questions: [] } : undefined,
});

export const decided = (outcome: Pick<Outcome, "state" | "at" | "reviewMs" | "reverted">): JournalEvent[] => [
  { type: "outcome_recorded", outcome: { editedByPerson: false, revisionRounds: 0, ...outcome } },
  stopped(outcome.state === "merged" ? "ready_for_review" : "abandoned"),
];

export function reviewed(status: Review["status"]): JournalEvent[] {
  const lists = { findings: [], earlier: [], risks: [], split: [], leftOut: [], notes: [] };
  const review: Review = { status, summary: "Read.", proof: null, base: "a", head: "b", since: null, ...lists };
  return [{ type: "review_completed", review }, stopped(status === "failed" ? "blocked" : "ready_for_review")];
}

export function postedFinding(id: string, path: string, more: Partial<PostedFinding> = {}): PostedFinding {
  const place = { fingerprint: id, path: "src/price.js", line: 3, endLine: 3, snippet: "if (total > 100) {" };
  const words = {
    title: `Finding ${id}`,
    problem: "100 gets no discount.",
    impact: "It overcharges.",
    howToCheck: "Buy.",
  };
  return {
    id,
    repo: onForge(path).repo,
    forge: { name: "work", path },
    pullRequest: { number: 7, url: `https://git.example/${path}/pulls/7` },
    runId: "none",
    finding: { ...place, ...words, category: "correctness", severity: "high", advisory: true, evidence: "reasoned" },
    shownIn: "thread",
    fate: "open",
    liked: false,
    vouched: true,
    postedAt: Date.now(),
    ...more,
  };
}

export function entriesIn({ createdAt, happenings }: Pick<PastRun, "createdAt" | "happenings">): JournalEntry[] {
  const entries: JournalEntry[] = [];
  let at = createdAt;
  for (const happening of happenings) {
    if (typeof happening === "number") at += Math.round(happening);
    else entries.push({ ...happening, seq: entries.length + 1, at });
  }
  return entries;
}

export function newRunOf({ id, kind = "fix", title = `Ticket ${id}`, request }: PastRun) {
  const run = newRun(id);
  return { ...run, kind, request, ticket: { ...run.ticket, title } };
}

/** Stores runs and their journals alone, as a release without the dashboard would have left them. */
export async function storeHistory(file: string, runs: Iterable<PastRun>): Promise<void> {
  await (await openSqliteStore(file)).close();
  const database = new Sqlite(file);
  const addTask = database.prepare("insert into tasks (id, title, ticket) values (?, ?, ?)");
  const addEntry = database.prepare("insert into journal (run_id, seq, at, type, event) values (?, ?, ?, ?, ?)");
  const addRun =
    database.prepare(`insert into runs (id, kind, task_id, repo, request, status, stage, final_status, reason,
    cost_usd, created_at, updated_at, lease_epoch, lease_expires_at, served)
    values (@id, @kind, @id, @repo, @request, @status, @stage, @finalStatus, @reason, @costUsd, @at, @at, 0, 0, @served)`);
  database.transaction(() => {
    for (const past of runs) {
      const { id, kind, ticket, request } = newRunOf(past);
      const entries = entriesIn(past);
      const stored = { id, kind, repo: request.repo, request: JSON.stringify(request), served: request.served ? 1 : 0 };
      addTask.run(id, ticket.title, JSON.stringify(ticket));
      addRun.run({ ...stored, ...progressAfter(NEW_RUN, entries), at: past.createdAt });
      for (const { seq, at, ...event } of entries) addEntry.run(id, seq, at, event.type, JSON.stringify(event));
    }
  })();
  database.close();
}
