import type { Budget } from "../config/budget-settings.js";
import type { Spend } from "../domain/spend.js";
import { plural } from "../domain/text.js";
import type { ModelInfo } from "../ports/model.js";
import type { AgentStep } from "./agent-types.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function budgetStop(
  limit: "usd" | "steps" | "minutes",
  budget: Budget,
  spend: Spend,
): AgentStep & { kind: "stopped" } {
  const reasons = {
    usd: `The cost budget of $${budget.usd.toFixed(2)} cannot pay for another request: $${spend.usd.toFixed(2)} is spent.`,
    steps: `The budget of ${plural(budget.steps, "step")} is used up.`,
    minutes: `The time budget of ${plural(budget.minutes, "minute")} is used up.`,
  };
  return {
    kind: "stopped",
    cause: "budget",
    reason: `${reasons[limit]} Raise budget.${limit} to go on.`,
    questions: [],
  };
}

export const remainingMs = (budget: Budget, spend: Spend): number => budget.minutes * 60_000 - spend.activeMs;

/** The largest output allowance, up to `wanted`, whose worst case the money covers. */
export function affordableOutput(model: ModelInfo, inputTokens: number, wanted: number, usd: number): number {
  let [affordable, tooDear] = [0, wanted + 1];
  while (tooDear - affordable > 1) {
    const middle = Math.floor((affordable + tooDear) / 2);
    if (model.maxCostUsd(inputTokens, middle) <= usd) affordable = middle;
    else tooDear = middle;
  }
  return affordable;
}

export interface StepSignals {
  /** Aborts when the caller does, or when the time budget runs out. */
  readonly signal: AbortSignal;
  isOutOfTime(): boolean;
}

export async function withDeadline<Result>(
  ms: number,
  caller: AbortSignal,
  work: (signals: StepSignals) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const forward = () => controller.abort(caller.reason);
  const timer = setTimeout(() => controller.abort(new Error("Out of time.")), Math.min(ms, LONGEST_TIMER_MS));
  caller.addEventListener("abort", forward);
  try {
    return await work({ signal: controller.signal, isOutOfTime: () => controller.signal.aborted && !caller.aborted });
  } finally {
    clearTimeout(timer);
    caller.removeEventListener("abort", forward);
  }
}
