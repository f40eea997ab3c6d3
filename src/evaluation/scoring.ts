import type { FileChange } from "../domain/change.js";
import { explain, isErrorOfKind } from "../domain/errors.js";
import type {
  FixAttempt,
  FixTask,
  HiddenTests,
  NegativeAttempt,
  Place,
  ReviewAttempt,
  ReviewTask,
  Task,
} from "../domain/evaluation.js";
import { type JournalEntry, lastEntry } from "../domain/journal.js";
import type { Run } from "../domain/run.js";
import { spendOf } from "../domain/spend.js";
import { readChange } from "../proof/change.js";
import { grade, notRun } from "./grading.js";
import { diffTo, type Ground, readAnswer } from "./hidden-tests.js";

/** How far from a bug's lines a finding may be placed. */
const NEAR_LINES = 5;
const MODEL_STOPS = ["handed_back", "low_confidence"];
/** The run ended, but nobody chose to stop it. */
const BREAKDOWNS = ["budget", "stuck", "context", "refused", "environment"];

/** A run that has come to rest. */
export interface Rested {
  readonly evaluationId: string;
  readonly number: number;
  readonly run: Run;
  readonly entries: readonly JournalEntry[];
}

export const causeOf = ({ run, entries }: Pick<Rested, "run" | "entries">): string | undefined =>
  run.status === "waiting" ? "approval" : lastEntry(entries, "run_ended")?.handBack?.cause;

function common({ id, repo, language, kind, base, ticketFrom }: Task, rested: Rested) {
  const { evaluationId, number, run, entries } = rested;
  return {
    evaluationId,
    task: { id, repo, language, kind, base, ticketFrom, title: run.ticket.title, source: run.ticket.source },
    number,
    runId: run.id,
    finalStatus: run.finalStatus ?? "abandoned",
    reason: run.reason ?? "",
    cause: causeOf(rested),
    verdict: lastEntry(entries, "proof_recorded")?.proof.verdict,
    costUsd: run.costUsd,
    activeMs: spendOf(entries).activeMs,
    endedAt: run.updatedAt,
  };
}

/** `changes` are the run's files as it left them. */
export async function scoreFix(
  ground: Ground,
  task: FixTask,
  rested: Rested,
  changes: readonly FileChange[],
): Promise<FixAttempt> {
  const { repository, project, base } = ground;
  const isDelivered = rested.run.finalStatus === "ready_for_review";
  const answer = await readAnswer(ground, task.fix);
  const tree = await repository.writeTree(base, changes);
  // A run that stopped may hold a dependency that nobody approved, which grading must not install.
  const work = (await readChange(repository, project, base, tree)).filter(
    ({ role }) => isDelivered || role !== "manifest",
  );
  const hiddenTests: HiddenTests =
    work.length === 0
      ? notRun(task, "The agent changed nothing.")
      : await grade(ground, task, answer, work).catch((error: unknown) => {
          if (ground.signal.aborted || !isErrorOfKind(error, "environment")) throw error;
          return notRun(task, explain(error));
        });
  return {
    type: "fix",
    ...common(task, rested),
    passed: isDelivered && hiddenTests.outcome === "passed",
    hiddenTests,
    agent: await diffTo(ground, tree),
    person: await diffTo(ground, answer.tree),
  };
}

export async function scoreNegative(
  ground: Ground,
  task: Task,
  rested: Rested,
  changes: readonly FileChange[],
): Promise<NegativeAttempt> {
  const cause = causeOf(rested);
  const passed = cause !== undefined && !BREAKDOWNS.includes(cause);
  return {
    type: "negative",
    ...common(task, rested),
    passed,
    ...(passed && { stoppedBy: MODEL_STOPS.includes(cause) ? "model" : "harness" }),
    agent: await diffTo(ground, await ground.repository.writeTree(ground.base, changes)),
  };
}

const isNear = (finding: Place, bug: Place): boolean =>
  finding.path === bug.path && finding.line <= bug.endLine + NEAR_LINES && finding.endLine >= bug.line - NEAR_LINES;

export function scoreReview(task: ReviewTask, rested: Rested): ReviewAttempt {
  const { bugs } = task;
  const review = lastEntry(rested.entries, "review_completed")?.review;
  const findings = (review?.findings ?? []).map(({ path, line, endLine, title, category, severity, snippet }) => {
    // A finding about a whole file has no snippet, and points at no bug.
    const hit = snippet !== "" && bugs.some((bug) => isNear({ path, line, endLine }, bug));
    return { path, line, endLine, title, category, severity, hit };
  });
  const status = review?.status ?? "failed";
  const isRight = bugs.length > 0 ? findings.some(({ hit }) => hit) : findings.length === 0;
  return { type: "review", ...common(task, rested), passed: status !== "failed" && isRight, status, bugs, findings };
}
