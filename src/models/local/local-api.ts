import { z } from "zod";
import { explain, PullwrightError } from "../../domain/errors.js";
import type { ModelRequest } from "../../ports/model.js";
import { attempt } from "../attempt.js";
import { senderTo, sendJson } from "../json-request.js";
import { classify } from "../problem.js";
import { chatApi } from "../providers/openai.js";
import type { Api, Attempt, Call } from "../providers/provider.js";
import { answerInForm } from "./constrained.js";
import type { LlamaProcess } from "./llama-process.js";
import type { LlamaServer } from "./llama-server.js";

const NO_TOOLS =
  "Its chat template has no tools, so it can only be guided through a fix. Choose another model for this.";
const properties = z.object({
  chat_template_caps: z.object({ supports_tool_calls: z.boolean().optional() }).optional(),
});

interface Parts {
  readonly fetch: typeof fetch;
  /** Downloads the model first, if need be. */
  server(request: ModelRequest): Promise<LlamaServer>;
}

/** Speaks to a server whose address is known only once it has started. */
export async function localApi({ fetch, server }: Parts): Promise<Api> {
  const chatAt = (url: string, apiKey?: string) => chatApi("local", { baseURL: `${url}/v1`, apiKey, fetch });

  async function ask(call: Call, { url, key }: LlamaProcess): Promise<Attempt> {
    const { form, tools, signal } = call.request;
    const send = senderTo(url, fetch, { authorization: `Bearer ${key}` }, signal);
    if (form) return answerInForm(send, call, form);
    // llama.cpp would drop the tools without a word.
    if (
      tools.length > 0 &&
      (await sendJson(send, "/props", properties)).chat_template_caps?.supports_tool_calls === false
    )
      return { problem: { failure: "cannot_run", detail: NO_TOOLS } };
    // The reply cannot end without a call, which llama.cpp decodes by a grammar made of the schemas.
    const toolChoice = tools.length > 0 ? ({ type: "required" } as const) : undefined;
    return attempt({ ...call, api: await chatAt(url, key), options: { ...call.options, toolChoice } });
  }

  return {
    ...(await chatAt("http://127.0.0.1")),
    async attempt(call) {
      const { request, modelId } = call;
      const onStart = () => request.onNotice?.(`Loading ${modelId}`);
      try {
        return await (await server(request)).use(request.signal, onStart, (process) => ask(call, process));
      } catch (error) {
        if (request.signal.aborted) return { problem: { failure: "aborted", detail: "the request was cancelled" } };
        const isOwn = error instanceof PullwrightError;
        return { problem: isOwn ? { failure: "cannot_run", detail: explain(error) } : classify(error) };
      }
    },
  };
}
