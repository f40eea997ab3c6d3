import { keyOf } from "../../domain/digest.js";
import { HOUR_MS } from "../../domain/durations.js";
import { inert } from "../../domain/inert.js";
import type { Enrolment } from "../../domain/rollout.js";
import type { Run } from "../../domain/run.js";
import { groundsForWithdrawal } from "../../evaluation/rollout/canary.js";
import type { Notifier } from "../../ports/notifier.js";
import { deliver } from "../service/notifications.js";
import type { Services } from "../services.js";
import { verdictOn } from "./verdict.js";

/** The wait between looks grows with a run's age, so that old tickets cost a tracker few requests. */
const PATIENCE = { shareOfAge: 0.02, mostMs: 6 * HOUR_MS };

export interface TrialParts {
  readonly services: Services;
  readonly notifiers: readonly Notifier[];
  readonly pollMs: number;
  log(text: string): void;
}

/** Records how a rollout's run ended, once that is known, and judges its canary. Any replica may repeat it. */
export async function followTrial(parts: TrialParts, runId: string): Promise<{ againAt: number } | undefined> {
  const { services, pollMs } = parts;
  const { store } = services;
  const run = await store.runs.get(runId);
  const enrolment = run?.request.rollout;
  if (!run || !enrolment) return undefined;
  const entries = run.status === "active" ? [] : await store.journals.read(runId);
  let result = verdictOn(run, entries);
  if (result && enrolment.mode === "shadow") {
    result = await (await import("./shadow.js")).withPersonsFix(services, run, entries, result);
  }
  if (!result) {
    const patience = Math.min(PATIENCE.mostMs, PATIENCE.shareOfAge * (Date.now() - run.createdAt));
    return { againAt: Date.now() + Math.max(pollMs, patience) };
  }
  await store.rollouts.settle(runId, result);
  if (enrolment.mode === "canary") await judgeCanary(parts, run, enrolment);
  return undefined;
}

async function judgeCanary({ services, notifiers, log }: TrialParts, run: Run, { key, name }: Enrolment) {
  const { store, redactor } = services;
  let reason = (await store.rollouts.withdrawal(key))?.reason;
  if (reason === undefined) {
    reason = groundsForWithdrawal(await store.rollouts.trials(key));
    if (reason === undefined) return;
    await store.rollouts.withdraw(key, { at: Date.now(), reason });
    log(`The canary "${name}" is withdrawn. ${reason}`);
  }
  const id = keyOf("canary_withdrawn", key);
  await deliver(store, notifiers, run, id, {
    id,
    event: "canary_withdrawn",
    runId: run.id,
    repository: redactor.text(run.request.forge?.path ?? run.request.repo),
    title: inert(name),
    reason,
    questions: [],
  });
}
