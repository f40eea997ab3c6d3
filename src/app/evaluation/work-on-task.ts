import type { Settings } from "../../config/settings.js";
import type { Task } from "../../domain/evaluation.js";
import type { RunRequest } from "../../domain/run.js";
import type { Purse } from "../../evaluation/purse.js";
import type { Repository } from "../../ports/git.js";
import { sealOwner, withRepository } from "../repositories/with-repository.js";
import { whereaboutsOf } from "../runs/order.js";
import { runSettings } from "../runs/run-settings.js";
import type { Services } from "../services.js";
import {
  driveAttempt,
  type EvaluationWatching,
  OUT_OF_BUDGET,
  type Postponed,
  requestFor,
  runFor,
  runKeyOf,
  type Slot,
  scoreAttempt,
} from "./attempt.js";
import { checkOutOfReach } from "./out-of-reach.js";

/** What the tasks of one evaluation share. */
export interface Sitting extends Pick<RunRequest, "model" | "requestedBy"> {
  readonly services: Services;
  readonly evaluationId: string;
  readonly file?: string;
  readonly purse: Purse;
  readonly watching: EvaluationWatching;
}

/** Makes the attempts one after another, since they share a mirror, an index and the provider's cache. */
export async function workOnTask(
  sitting: Sitting,
  task: Task,
  numbers: readonly number[],
): Promise<Postponed | undefined> {
  const { services, evaluationId, file, model, requestedBy } = sitting;
  const where = await whereaboutsOf(services, task.repo);
  return withRepository(services, where, async (repository) => {
    const request = requestFor({ evaluationId, task }, { ...where, repo: repository.location, model, requestedBy });
    const { commit } = await repository.pin(task.base);
    // A task that cannot be graded must cost nothing.
    if (task.type === "fix") await checkFix(repository, task);
    const settings = await runSettings(services, request, await repository.tree(commit));
    const answers = [repository.location, services.home, ...(file ? [file] : [])];
    if (task.type !== "negative") await checkOutOfReach(settings.sandbox, answers);
    for (const number of numbers) {
      const postponed = await attempt(sitting, { evaluationId, task, number }, { repository, request, settings });
      if (postponed) return postponed;
    }
    const sealedId = await repository.removeSealed(sealOwner({ id: evaluationId, taskId: task.id }));
    await (await services.sandboxedFor(settings)).workspaces.forget(sealedId);
    await (await services.codebases()).forget(sealedId);
    return undefined;
  });
}

async function checkFix(repository: Repository, { base, fix }: Task & { type: "fix" }): Promise<void> {
  await ("commit" in fix ? repository.pin(fix.commit) : repository.applyPatches(base, [fix.testPatch, fix.patch]));
}

interface Opened {
  readonly repository: Repository;
  readonly request: RunRequest;
  readonly settings: Settings;
}

async function attempt(
  { services, purse, watching }: Sitting,
  slot: Slot,
  { repository, request, settings }: Opened,
): Promise<Postponed | undefined> {
  const { store } = services;
  const { task, number } = slot;
  const ownUsd = request.review ? Math.min(settings.review.usd, settings.budget.usd) : settings.budget.usd;
  const spent = async () => (await store.runs.withKey(runKeyOf(slot)))?.costUsd ?? 0;
  const spentBefore = await spent();
  const wantedUsd = Math.max(0, ownUsd - spentBefore);

  async function drive(usd: number) {
    const isShort = usd < wantedUsd;
    // A review that is short of money reads less, and does not stop.
    if (isShort && (request.review || usd === 0)) return OUT_OF_BUDGET;
    watching.onProgress(`${task.id}: attempt ${number}`);
    const limits = { budget: { ...settings.budget, usd: ownUsd }, usd: isShort ? spentBefore + usd : ownUsd };
    return driveAttempt(services, slot, await runFor(services, slot, request), limits, watching);
  }
  const outcome = await purse.lend(wantedUsd, drive, async () => (await spent()) - spentBefore);
  if (!("run" in outcome)) return outcome;
  const scored = await scoreAttempt(services, repository, { ...task, repo: repository.location }, outcome, watching);
  await store.evaluations.addAttempt(scored);
  watching.onAttempt(scored);
  return undefined;
}
