import { Readable } from "node:stream";
import type { LanguageModelV3, LanguageModelV3Content, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import type { ModelRequest } from "../../ports/model.js";
import { toCallOptions } from "../prompt.js";
import type { Api, Endpoint } from "../providers/provider.js";
import type { PlainRequest } from "./batch-api.js";

// The AI SDK has no batch calls. It writes and reads their requests all the same, given a fetch that sends nothing.

/** The request that the provider's package would send for a reply in one piece, with its headers. */
export async function plainRequest(endpoint: Endpoint, request: ModelRequest, modelId: string) {
  let captured: (PlainRequest & { readonly headers: object }) | undefined;
  const [api] = await endpoint.connect(async (url, init) => {
    const { "content-type": _, ...headers } = Object.fromEntries(new Headers(init?.headers));
    captured = { path: String(url).slice(endpoint.url.length), body: JSON.parse(String(init?.body)), headers };
    throw new Error("It is not sent.");
  });
  const options = { ...toCallOptions(request, api, modelId), maxOutputTokens: request.maxOutputTokens };
  const error = await api.model.doGenerate(options).then(undefined, (thrown: unknown) => thrown);
  if (!captured) throw error;
  return captured;
}

/** An API that answers every request with `body`, streamed as if it were arriving now. */
export async function replying(endpoint: Endpoint, body: unknown): Promise<Api> {
  const [api] = await endpoint.connect(async () => Response.json(body));
  const doStream: LanguageModelV3["doStream"] = async (options) => {
    const { content, finishReason, usage } = await api.model.doGenerate(options);
    const parts = [...content.flatMap(streamed), { type: "finish", finishReason, usage } as const];
    return { stream: Readable.toWeb(Readable.from(parts)) as ReadableStream<LanguageModelV3StreamPart> };
  };
  return { ...api, model: Object.assign(Object.create(api.model), { doStream }) };
}

function streamed(part: LanguageModelV3Content, index: number): LanguageModelV3StreamPart[] {
  if (part.type !== "text" && part.type !== "reasoning") return [part];
  const id = `${index}`;
  return [
    { type: `${part.type}-delta`, id, delta: part.text },
    { type: `${part.type}-end`, id, providerMetadata: part.providerMetadata },
  ];
}
