import { z } from "zod";
import type { AnswerForm } from "../../domain/answer-form.js";
import { type Send, sendJson } from "../json-request.js";
import type { Attempt, Call } from "../providers/provider.js";
import { constraintFor } from "./grammar.js";

/** Warm enough for a second attempt to differ from the first. */
const SAMPLING = { temperature: 0.5, min_p: 0.05 };

const templated = z.object({ prompt: z.string() });
const completed = z.object({
  content: z.string(),
  stop_type: z.string(),
  tokens_evaluated: z.int(),
  tokens_predicted: z.int(),
  timings: z.object({ cache_n: z.int().optional() }).optional(),
});

/** Asks llama.cpp for a reply that can only be of `form`. Its chat API cannot take both a prefill and a grammar. */
export async function answerInForm(
  send: Send,
  { modelId, request, options }: Call,
  form: AnswerForm,
): Promise<Attempt> {
  const { prefill, grammar } = constraintFor(form);
  const messages = [
    { role: "system", content: request.system },
    ...request.messages.flatMap((message) =>
      message.role === "tool" ? [] : { role: message.role, content: message.text.toWellFormed() },
    ),
  ];
  const { prompt } = await sendJson(send, "/apply-template", templated, {
    messages,
    chat_template_kwargs: { enable_thinking: false },
  });
  const reply = await sendJson(send, "/completion", completed, {
    ...SAMPLING,
    prompt: prompt + prefill,
    grammar,
    n_predict: options.maxOutputTokens,
  });
  const usage = {
    inputTokens: reply.tokens_evaluated,
    outputTokens: reply.tokens_predicted,
    cacheReadTokens: reply.timings?.cache_n ?? 0,
    cacheWriteTokens: 0,
  };
  return {
    message: { role: "assistant", text: (prefill + reply.content).toWellFormed(), calls: [] },
    truncated: reply.stop_type === "limit",
    charge: { model: modelId, usage, costUsd: 0, estimated: false },
  };
}
