import { explain, PullwrightError } from "../../domain/errors.js";
import type { ModelRequest } from "../../ports/model.js";
import { attempt } from "../attempt.js";
import { senderTo } from "../json-request.js";
import { classify } from "../problem.js";
import { chatApi } from "../providers/openai.js";
import type { Api, Attempt, Call } from "../providers/provider.js";
import { answerInForm } from "./constrained.js";
import type { LlamaProcess } from "./llama-process.js";
import type { LlamaServer } from "./llama-server.js";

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
    if (form) return answerInForm(senderTo(url, fetch, { authorization: `Bearer ${key}` }, signal), call, form);
    // When a call is required, llama.cpp decodes by a grammar made of the tools' schemas.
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
