import { classify, type Problem } from "./problem.js";
import type { Attempt, Call } from "./providers/provider.js";
import { Reply } from "./reply.js";
import { toAssistantMessage } from "./turn.js";

/** No tokenizer is so much thriftier than the estimate, so a smaller count means that messages were dropped. */
const LEAST_PLAUSIBLE_INPUT = 0.5;
/** Eight times the usual. A server that ignores the limit would otherwise fill the memory. */
const MOST_CHARACTERS_A_TOKEN = 32;
/** Some servers do not count thinking against a small limit. */
const THINKING_TOKENS = 8000;

/** One request to a provider. It calls `doStream`, as `streamText` validates the whole history on every step. */
export async function attempt({
  modelId,
  api,
  pricing,
  request,
  options,
  estimatedInputTokens,
}: Call): Promise<Attempt> {
  const reply = new Reply(request.messages);
  const mostCharacters = Math.max(options.maxOutputTokens ?? Infinity, THINKING_TOKENS) * MOST_CHARACTERS_A_TOKEN;
  let accepted = false;
  try {
    const { stream } = await api.model.doStream({ ...options, abortSignal: request.signal, includeRawChunks: true });
    accepted = true;
    for await (const event of stream) {
      reply.add(event);
      if (reply.characters > mostCharacters) throw new Error("its reply ran on far past the output limit");
    }
  } catch (error) {
    reply.error ??= error;
  }
  const { usage, estimated } = reply.usage(estimatedInputTokens);
  const charge = { model: modelId, usage, costUsd: pricing.costUsd(usage), estimated: estimated || pricing.estimated };
  const problem = problemWith(reply, request.signal);
  if (problem) return accepted || problem.silent ? { problem, charge } : { problem };
  if (reply.fromOllama && usage.inputTokens < estimatedInputTokens * LEAST_PLAUSIBLE_INPUT) {
    const detail = `Ollama read only ${usage.inputTokens} of about ${estimatedInputTokens} tokens; raise OLLAMA_CONTEXT_LENGTH`;
    return { problem: { failure: "context_overflow", detail }, charge };
  }
  return { message: toAssistantMessage(reply.parts, modelId), truncated: reply.finish?.unified === "length", charge };
}

function problemWith({ error, finish, hasBegun }: Reply, signal: AbortSignal): Problem | undefined {
  const ended = finish && (finish.unified !== "other" || finish.raw !== undefined);
  if (signal.aborted && (error || !ended)) return { failure: "aborted", detail: "the request was cancelled" };
  if (error) return classify(error);
  if (!ended)
    return { failure: "unavailable", detail: hasBegun ? "the reply was cut off" : "its answer held no reply" };
  if (finish.unified === "content-filter") return { failure: "refused", detail: `it stopped with "${finish.raw}"` };
  if (finish.unified === "error" || finish.raw === "schema_enforcement_failed") {
    return { failure: "unavailable", detail: `it stopped with "${finish.raw}"` };
  }
  return undefined;
}
