import { RemoteError } from "../../domain/remote-error.js";
import type { ModelGateway, ModelRole } from "../../ports/model.js";
import type { ReviewMemory } from "../../ports/review-memory.js";

const OUTPUT_TOKENS = 4000;
const DEADLINE_MS = 180_000;

/**
 * One question with no tools, outside any run. Undefined if the model gives no whole answer. An outage is thrown, and so
 * tried again, only if it has cost nothing.
 */
export type Ask = (role: ModelRole, system: string, text: string) => Promise<string | undefined>;

/** Undefined where no model is set. A question that could cost more than `usd` is not asked. */
export function createAsk(models: ModelGateway, memory: ReviewMemory, usd: number): Ask | undefined {
  const strong = models.describe("strong");
  if (!strong) return undefined;
  return async (wanted, system, text) => {
    const role = models.describe(wanted) ? wanted : "strong";
    const model = models.describe(role) ?? strong;
    const maxOutputTokens = Math.min(OUTPUT_TOKENS, model.maxOutputTokens);
    if (model.maxCostUsd((system.length + text.length) / 2, maxOutputTokens) > usd) return undefined;
    const outcome = await models.complete({
      role,
      system,
      tools: [],
      messages: [{ role: "user", text: text.toWellFormed() }],
      maxOutputTokens,
      signal: AbortSignal.timeout(DEADLINE_MS),
      remainingUsd: usd,
    });
    const spent = outcome.charges.reduce((sum, { costUsd }) => sum + costUsd, 0);
    await memory.charge(spent);
    if (outcome.ok) return outcome.truncated ? undefined : outcome.message.text;
    // Never `rate_limited`, which would hold up the forge's other jobs.
    if (spent === 0 && ["rate_limited", "unavailable", "aborted"].includes(outcome.failure)) {
      throw new RemoteError("unavailable", outcome.reason);
    }
    return undefined;
  };
}
