import { randomBytes } from "node:crypto";
import type { Budget } from "../../config/budget-settings.js";
import { keyOf } from "../../domain/digest.js";
import { MINUTE_MS } from "../../domain/durations.js";
import type { Attempt, Task } from "../../domain/evaluation.js";
import type { Run, RunRequest } from "../../domain/run.js";
import { spendOf } from "../../domain/spend.js";
import type { RunObserver } from "../../engine/held-run.js";
import { causeOf, type Rested, scoreFix, scoreNegative, scoreReview } from "../../evaluation/scoring.js";
import { checkpointedChanges } from "../../fix/checkpoints.js";
import type { Repository } from "../../ports/git.js";
import { driveRun } from "../runs/drive-run.js";
import { retryRun } from "../runs/steer-run.js";
import type { Services } from "../services.js";
import type { Watching } from "../verify.js";
import { groundAt } from "./ground.js";

/** A run that these block has shown what it can do. Any other block is the provider's or the machine's. */
const OWN_BLOCKS = ["environment", "no_tests", "budget", "stuck", "context", "refused"];

export interface EvaluationWatching extends Watching {
  readonly observer: RunObserver;
  onAttempt(attempt: Attempt): void;
}

/** One attempt at one task. */
export interface Slot {
  readonly evaluationId: string;
  readonly task: Task;
  readonly number: number;
}

/** Why an attempt has no result yet. Its run is kept, and goes on when the evaluation is resumed. */
export interface Postponed {
  /** `unusable`: the task's repository, commits, patches or settings cannot be read. */
  readonly cause: "budget" | "blocked" | "unusable";
  readonly reason: string;
}

export const runKeyOf = ({ evaluationId, task, number }: Slot): string =>
  keyOf("evaluation", evaluationId, task.id, number);

type Asking = Pick<RunRequest, "repo" | "forge" | "model" | "requestedBy">;

export function requestFor({ evaluationId, task }: Omit<Slot, "number">, asking: Asking): RunRequest {
  const review =
    task.type === "review" ? ({ headCommit: task.head, trust: "trusted", execute: true } as const) : undefined;
  const evaluation = { id: evaluationId, taskId: task.id, sealedAt: review?.headCommit ?? task.base };
  return { ...asking, base: task.base, review, dryRun: "evaluation", evaluation };
}

export async function runFor({ store }: Services, slot: Slot, request: RunRequest): Promise<Run> {
  const kind = request.review ? "review" : "fix";
  const id = randomBytes(5).toString("hex");
  return (await store.runs.create({ id, kind, key: runKeyOf(slot), ticket: slot.task.ticket, request })).run;
}

/** `usd` is the most that the run may have cost in the end, which can be less than its own budget. */
export async function driveAttempt(
  services: Services,
  { evaluationId, number }: Slot,
  run: Run,
  { budget, usd }: { readonly budget: Budget; readonly usd: number },
  { observer, signal }: EvaluationWatching,
): Promise<Rested | Postponed> {
  const { store } = services;
  const isCut = usd < budget.usd;
  const read = async (): Promise<Rested> => {
    const now = (await store.runs.get(run.id)) ?? run;
    return { evaluationId, number, run: now, entries: await store.journals.read(run.id) };
  };
  const before = await read();
  if (isBlocked(before) || ranOutOfMoney(before, budget)) await retryRun(services, run, run.request.requestedBy);
  await driveRun(services, run.id, { observer, signal, overrides: { budgetUsd: isCut ? usd : undefined } });
  const rested = await read();
  if (isBlocked(rested)) return { cause: "blocked", reason: rested.run.reason ?? "" };
  return isCut && ranOutOfMoney(rested, budget) ? OUT_OF_BUDGET : rested;
}

export const OUT_OF_BUDGET: Postponed = {
  cause: "budget",
  reason: "What is left of the budget cannot pay for this attempt.",
};

const isBlocked = (rested: Rested): boolean =>
  rested.run.finalStatus === "blocked" && !OWN_BLOCKS.includes(causeOf(rested) ?? "");

function ranOutOfMoney(rested: Rested, { steps, minutes }: Budget): boolean {
  const spend = spendOf(rested.entries);
  const stopped = rested.run.status === "ended" && causeOf(rested) === "budget";
  return stopped && spend.steps < steps && spend.activeMs < minutes * MINUTE_MS;
}

/** `repository` is the whole one, which has the person's fix. */
export async function scoreAttempt(
  services: Services,
  repository: Repository,
  task: Task,
  rested: Rested,
  watching: Watching,
): Promise<Attempt> {
  if (task.type === "review") return scoreReview(task, rested);
  watching.onProgress(`${task.id}: grading`);
  const ground = await groundAt(services, repository, task.base, watching);
  const changes = await checkpointedChanges(rested.entries, services.store.blobs);
  const attempt = await (task.type === "fix"
    ? scoreFix(ground, task, rested, changes)
    : scoreNegative(ground, task, rested, changes));
  return services.redactor.deep(attempt, new Set(["id", "repo", "base"]));
}
