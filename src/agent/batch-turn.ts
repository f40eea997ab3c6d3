import { randomUUID } from "node:crypto";
import type { OpenBatch } from "../domain/batch.js";
import type { JournalEvent } from "../domain/journal.js";
import type { BatchRequest, ModelRequest } from "../ports/model.js";
import type { AgentState } from "./agent-state.js";
import type { AgentOptions, AgentStep } from "./agent-types.js";
import { chargeEvents, recordFailure, recordReply } from "./model-outcome.js";

/** Records the intent before it submits, so that after a crash the batch is looked for and not made again. */
export async function openBatch(
  options: AgentOptions,
  state: AgentState,
  request: ModelRequest,
  reservation: JournalEvent & { type: "model_requested" },
): Promise<AgentStep> {
  const { model } = reservation;
  const key = `pullwright-${randomUUID()}`;
  await options.journal.append([reservation, { type: "batch_opened", model, key }]);
  return exchange(options, state, request, { model, key, openedAt: Date.now(), isNew: true });
}

export function lookAtBatch(
  options: AgentOptions,
  state: AgentState,
  batch: OpenBatch,
  signal: AbortSignal,
): Promise<AgentStep> {
  const { system = "", tools = [], messages = [] } = state.conversation ?? {};
  const request = { role: "strong", system, tools, messages, maxOutputTokens: 1, signal, remainingUsd: 0 } as const;
  return exchange(options, state, request, batch);
}

async function exchange(
  options: AgentOptions,
  state: AgentState,
  request: ModelRequest,
  batch: BatchRequest,
): Promise<AgentStep> {
  const { journal, models } = options;
  const outcome = await models.complete({ ...request, batch });
  if (outcome.ok) return recordReply(options, state, outcome, [{ type: "batch_closed" }]);
  const { failure, reason, batchId } = outcome;
  if (batchId && !batch.id) await journal.append([{ type: "batch_submitted", id: batchId }]);
  if (failure === "pending") {
    if (reason) options.onNotice?.(`The batch of ${batch.model} will be asked after again: ${reason}`);
    return { kind: "continue" };
  }
  // The batch stays open, so that its answer is read once the key is mended.
  if (failure === "unauthorized") {
    const text = `${batch.model} did not accept the credentials (${reason}).`;
    return { kind: "stopped", cause: failure, reason: text, questions: [] };
  }
  if (failure === "refused") {
    const declined = { ...outcome, reason: `${batch.model} declined to answer (${reason}).` };
    return recordFailure(options, state, declined, [{ type: "batch_closed" }]);
  }
  await journal.append([{ type: "batch_closed", problem: reason }, ...chargeEvents(outcome)]);
  options.onNotice?.(`The batch gave no answer (${reason}), so the request is sent by itself, at the full price.`);
  return { kind: "continue" };
}
