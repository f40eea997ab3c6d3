import { setTimeout as sleep } from "node:timers/promises";
import type { Charge } from "../domain/conversation.js";
import { oneLine } from "../domain/text.js";
import type { ModelFailure, ModelOutcome, ModelRequest } from "../ports/model.js";
import type { Model } from "./model.js";
import type { Problem } from "./problem.js";

const MOST_ATTEMPTS = 6;
/** A reply that breaks off is paid for, and a silent one takes minutes. */
const MOST_BILLED_ATTEMPTS = 3;

const WHAT_HAPPENED: Record<ModelFailure, string> = {
  rate_limited: "is rate limited",
  unavailable: "is unavailable",
  context_overflow: "cannot fit the conversation in its context window",
  unauthorized: "did not accept the credentials",
  spend_limit: "has reached the account's spend limit",
  refused: "declined to answer",
  rejected: "rejected the request",
  cannot_run: "cannot run here",
  pending: "has not answered yet",
  aborted: "was interrupted",
};

export const isOutage = (failure: ModelFailure): boolean => failure === "rate_limited" || failure === "unavailable";

export const totalUsd = (charges: readonly Charge[]): number => charges.reduce((sum, { costUsd }) => sum + costUsd, 0);

/** Asks one model, backing off through an outage for at most `patienceMs` in all. */
export async function askWithRetries(model: Model, request: ModelRequest, patienceMs: number): Promise<ModelOutcome> {
  const charges: Charge[] = [];
  let waitedMs = 0;
  for (let attempts = 1; !request.signal.aborted; attempts++) {
    const result = await model.ask(request);
    if (result.charge) charges.push(result.charge);
    const { problem } = result;
    if (!problem) return { ok: true, model: model.id, message: result.message, truncated: result.truncated, charges };
    const reason = reasonFor(model, problem);
    const waitMs = Math.max(problem.retryAfterMs ?? 0, backOffMs(attempts, patienceMs));
    waitedMs += waitMs;
    const outOfAttempts = attempts === MOST_ATTEMPTS || charges.length === MOST_BILLED_ATTEMPTS;
    const outOfMoney = totalUsd(charges) >= request.remainingUsd;
    if (!isOutage(problem.failure) || outOfAttempts || outOfMoney || waitedMs >= patienceMs) {
      return { ok: false, failure: problem.failure, reason, charges };
    }
    request.onNotice?.(`${reason} Trying again in ${Math.ceil(waitMs / 1000)} s.`);
    // An abort only ends the wait early; the loop's condition reports it.
    await sleep(waitMs, undefined, { signal: request.signal }).catch(() => undefined);
  }
  return { ok: false, failure: "aborted", reason: `${model.id} ${WHAT_HAPPENED.aborted}.`, charges };
}

/** Doubles each time and adds up to under half of the patience. The jitter keeps parallel runs apart. */
function backOffMs(attempts: number, patienceMs: number): number {
  return patienceMs * 2 ** (attempts - MOST_ATTEMPTS - 1) * (0.75 + Math.random() / 4);
}

function reasonFor(model: Model, { failure, detail, retryAfterMs }: Problem): string {
  const words = oneLine(model.selected.hideSecrets(detail), 400).toWellFormed();
  if (failure === "cannot_run") return `${model.id} ${WHAT_HAPPENED[failure]}. ${words}`;
  const wait = retryAfterMs ? ` It asks for a wait of ${Math.ceil(retryAfterMs / 1000)} s.` : "";
  return `${model.id} ${WHAT_HAPPENED[failure]} (${words}).${wait}`;
}
