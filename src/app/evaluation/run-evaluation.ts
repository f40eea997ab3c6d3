import { randomBytes } from "node:crypto";
import { runSettings } from "../../config/settings.js";
import { resolveSettings } from "../../config/settings-files.js";
import { keyOf } from "../../domain/digest.js";
import { explain, isErrorOfKind, PullwrightError } from "../../domain/errors.js";
import type { Attempt, Evaluation, Task } from "../../domain/evaluation.js";
import { Purse } from "../../evaluation/purse.js";
import { withRepository } from "../repositories/with-repository.js";
import { whereaboutsOf } from "../runs/order.js";
import { checkThatItCanStart } from "../runs/start-fix.js";
import type { Services } from "../services.js";
import { type EvaluationWatching, type Postponed, runKeyOf } from "./attempt.js";
import { type Sitting, workOnTask } from "./work-on-task.js";

/** So many tasks blocked in a row mean that the provider or the machine is down. */
const MOST_BLOCKED_IN_A_ROW = 3;

export interface EvaluationOrder {
  readonly set: string;
  /** The set's absolute path. It names the hidden tests, and may hold the fixes. */
  readonly file?: string;
  readonly tasks: readonly Task[];
  readonly model?: string;
  readonly k: number;
  /** For the whole evaluation, earlier sittings included. */
  readonly budgetUsd: number;
  readonly concurrency: number;
  readonly again: boolean;
  readonly requestedBy: string;
}

export interface EvaluationResult {
  readonly evaluation: Evaluation;
  readonly attempts: readonly Attempt[];
  /** That of unfinished attempts too. */
  readonly costUsd: number;
  /** The tasks that were begun and still lack an attempt. */
  readonly postponed: readonly (Postponed & { readonly taskId: string })[];
}

/** Makes the attempts that this set, model and settings do not have yet. */
export async function runEvaluation(
  services: Services,
  order: EvaluationOrder,
  watching: EvaluationWatching,
): Promise<EvaluationResult> {
  const evaluation = await findOrCreate(services, order);
  const { missing, costUsd } = await standingOf(services, evaluation, order.tasks);
  const purse = new Purse(order.budgetUsd - costUsd);
  const failing = new AbortController();
  const signal = AbortSignal.any([watching.signal, failing.signal]);
  const sitting: Sitting = {
    ...order,
    services,
    evaluationId: evaluation.id,
    purse,
    watching: { ...watching, signal },
  };

  const postponed: (Postponed & { taskId: string })[] = [];
  let blockedInARow = 0;
  async function work(task: Task, numbers: readonly number[]): Promise<void> {
    if (blockedInARow >= MOST_BLOCKED_IN_A_ROW || postponed.at(-1)?.cause === "budget") return;
    const outcome = await workOnTask(sitting, task, numbers).catch((error: unknown): Postponed => {
      if (signal.aborted || !isErrorOfKind(error, "usage", "config", "git", "workspace", "sandbox", "remote"))
        throw error;
      return { cause: "unusable", reason: explain(error) };
    });
    blockedInARow = outcome?.cause === "blocked" ? blockedInARow + 1 : 0;
    if (outcome) postponed.push({ taskId: task.id, ...outcome });
  }
  // The workers share one iterator, so each task goes to the first that is free.
  const queue = missing.entries();
  const worker = async (): Promise<void> => {
    for (const [task, numbers] of queue) if (!signal.aborted) await work(task, numbers);
  };
  await Promise.all(Array.from({ length: order.concurrency }, () => worker().catch((error) => failing.abort(error))));
  signal.throwIfAborted();
  const { attempts, costUsd: total } = await standingOf(services, evaluation, order.tasks);
  return { evaluation, attempts, costUsd: total, postponed };
}

/** A wrong call or wrong configuration leaves no evaluation behind. */
async function findOrCreate(services: Services, order: EvaluationOrder): Promise<Evaluation> {
  const { operator, store } = services;
  const { set, tasks, k, requestedBy } = order;
  if (tasks.length === 0)
    throw new PullwrightError("usage", `${set} has no tasks.`, "Add some with `pullwright eval mine`.");
  const sample = tasks.find(({ type }) => type !== "review");
  const configured = resolveSettings({ operator, location: tasks[0]?.repo }).models.strong[0];
  const model = order.model ?? configured ?? (await services.defaultModel());
  if (sample) {
    const request = {
      ...(await whereaboutsOf(services, sample.repo)),
      base: sample.base,
      model: order.model,
      requestedBy,
    };
    await withRepository(services, request, (repository) => checkThatItCanStart(services, repository, request));
  } else if (model) {
    await services.modelsFor(resolveSettings({ operator, flags: { models: { strong: [model] } } }));
  }
  const bearsOnRuns = ([name]: [string, unknown]) =>
    name !== "mcpServers" && (name in runSettings.shape || name === "repositories");
  const settings = services.redactor.deep(Object.fromEntries(Object.entries(operator).filter(bearsOnRuns)));
  const id = randomBytes(5).toString("hex");
  const evaluation = { id, set, taskIds: tasks.map((task) => task.id), model, settings, k, createdAt: Date.now() };
  return store.evaluations.create(keyOf(tasks, model, settings), evaluation, { supersede: order.again });
}

async function standingOf({ store }: Services, { id: evaluationId, k }: Evaluation, tasks: readonly Task[]) {
  const attempts = await store.evaluations.attempts(evaluationId);
  const made = new Set(attempts.map(({ task, number }) => `${number} ${task.id}`));
  let costUsd = attempts.reduce((sum, attempt) => sum + attempt.costUsd, 0);
  const missing = new Map<Task, number[]>();
  for (const task of tasks) {
    const numbers = Array.from({ length: k }, (_, index) => index + 1).filter(
      (each) => !made.has(`${each} ${task.id}`),
    );
    const [number] = numbers;
    if (number === undefined) continue;
    missing.set(task, numbers);
    // Attempts come in order, so only the first missing one can have a run.
    costUsd += (await store.runs.withKey(runKeyOf({ evaluationId, task, number })))?.costUsd ?? 0;
  }
  return { attempts, missing, costUsd };
}
