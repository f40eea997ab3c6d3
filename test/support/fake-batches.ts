import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { type AnthropicBody, anthropicEvents } from "./fake-anthropic.js";
import { sendEvents, sendJson } from "./fake-model-server.js";

const KEY = "made-up-batch-key";
/** One to a page, so that every search has to turn pages. */
const PAGE = 1;

const unstreamed = z.looseObject({ model: z.string(), stream: z.literal(false).optional() });
const anthropicOrder = z.strictObject({
  requests: z.tuple([
    z.strictObject({
      custom_id: z.string().regex(/^[\w-]{1,64}$/),
      params: unstreamed.extend({ max_tokens: z.int() }),
    }),
  ]),
});
const openaiLine = z.strictObject({
  custom_id: z.string(),
  method: z.literal("POST"),
  url: z.string(),
  body: unstreamed,
});
const openaiOrder = z.strictObject({
  input_file_id: z.string(),
  endpoint: z.enum(["/v1/responses", "/v1/chat/completions"]),
  completion_window: z.literal("24h"),
  metadata: z.record(z.string().max(64), z.string().max(512)).optional(),
  output_expires_after: z.strictObject({ anchor: z.literal("created_at"), seconds: z.int().min(3600).max(2_592_000) }),
});

export interface FakeBatch {
  readonly id: string;
  readonly key: string;
  readonly body: object;
  readonly at: number;
  readonly metadata?: object;
  /** A test ends the batch by setting it: the provider's whole reply, or how it failed. */
  outcome?: object | "expired" | "errored";
}

function anthropicView({ id, at, outcome }: FakeBatch) {
  const counts = { processing: 0, succeeded: 0, errored: 0, canceled: 0, expired: 0 };
  const state = typeof outcome === "object" ? "succeeded" : (outcome ?? "processing");
  const processing_status = outcome ? "ended" : "in_progress";
  return { id, created_at: new Date(at).toISOString(), processing_status, request_counts: { ...counts, [state]: 1 } };
}

function anthropicResult({ key, outcome }: FakeBatch) {
  const error = { type: "error", error: { type: "invalid_request_error", message: "prompt is too long" } };
  const failed = outcome === "errored" ? { type: outcome, error } : { type: outcome };
  return { custom_id: key, result: typeof outcome === "object" ? { type: "succeeded", message: outcome } : failed };
}

function openaiView({ id, at, outcome, metadata }: FakeBatch) {
  const files = { output_file_id: null, error_file_id: null, errors: null };
  const file = outcome && { [typeof outcome === "object" ? "output_file_id" : "error_file_id"]: `file-${id}` };
  const status = outcome === "expired" ? outcome : outcome ? "completed" : "in_progress";
  return { id, object: "batch", created_at: Math.floor(at / 1000), status, metadata, ...files, ...file };
}

function openaiResult({ key, outcome }: FakeBatch) {
  const expired = { response: null, error: { code: "batch_expired", message: "The completion window expired." } };
  const errored = { status_code: 400, body: { error: { message: "prompt is too long" } } };
  const response = typeof outcome === "object" ? { status_code: 200, body: outcome } : errored;
  return { custom_id: key, ...(outcome === "expired" ? expired : { response, error: null }) };
}

/** Anthropic's Message Batches and OpenAI's Batch API on loopback, and Anthropic's plain Messages API. */
export async function startFakeBatches() {
  const batches: FakeBatch[] = [];
  const uploads: z.infer<typeof openaiLine>[] = [];
  const direct: object[] = [];
  /** `cut` makes the next batch and drops the connection. A status answers the next request. */
  const faults: ("cut" | number)[] = [];

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<object | undefined> {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://fake");
    const isAnthropic = pathname.startsWith("/v1/messages");
    const { authorization, "x-api-key": apiKey, "anthropic-version": version } = request.headers;
    const bytes = await buffer(request);
    const refuse = (status: number) =>
      void sendJson(response, status, { error: { message: `refused with ${status}` } });
    if (isAnthropic ? apiKey !== KEY || !version : authorization !== `Bearer ${KEY}`) return refuse(401);
    if (typeof faults[0] === "number") return refuse(faults.shift() as number);
    const view = isAnthropic ? anthropicView : openaiView;
    const create = (batch: Pick<FakeBatch, "key" | "body" | "metadata">) => {
      batches.push({ ...batch, id: `batch_${batches.length}`, at: Date.now() });
      return faults.shift() === "cut" ? void response.destroy() : view(batches.at(-1) as FakeBatch);
    };
    switch (`${request.method} ${pathname}`) {
      case "POST /v1/messages": {
        const body: AnthropicBody = JSON.parse(`${bytes}`);
        direct.push(body);
        return void sendEvents(response, anthropicEvents({ text: "Direct." }, { body, turn: 0 }), undefined);
      }
      case "POST /v1/messages/batches": {
        const [{ custom_id, params }] = anthropicOrder.parse(JSON.parse(`${bytes}`)).requests;
        return create({ key: custom_id, body: params });
      }
      case "POST /v1/files": {
        const headers = { "content-type": request.headers["content-type"] ?? "" };
        const form = await new Response(bytes, { headers }).formData();
        const file = form.get("file") as File;
        if (form.get("purpose") !== "batch" || !file.name.endsWith(".jsonl")) return refuse(400);
        return { id: `${uploads.push(openaiLine.parse(JSON.parse(await file.text()))) - 1}` };
      }
      case "POST /v1/batches": {
        const { input_file_id, endpoint, metadata } = openaiOrder.parse(JSON.parse(`${bytes}`));
        const line = uploads[Number(input_file_id)];
        return line?.url === endpoint ? create({ key: line.custom_id, body: line.body, metadata }) : refuse(400);
      }
      case "GET /v1/messages/batches":
      case "GET /v1/batches": {
        const newest = batches.toReversed();
        const from = newest.findIndex(({ id }) => id === searchParams.get(isAnthropic ? "after_id" : "after")) + 1;
        return { data: newest.slice(from, from + PAGE).map(view), has_more: from + PAGE < newest.length };
      }
    }
    const [, id, results] =
      /^\/v1\/(?:(?:messages\/)?batches\/|files\/file-)(\w+)(\/results|\/content)?$/.exec(pathname) ?? [];
    const batch = batches.find((each) => each.id === id);
    if (!batch || (results && !batch.outcome)) return refuse(404);
    return results ? (isAnthropic ? anthropicResult : openaiResult)(batch) : view(batch);
  }

  const server = createServer((request, response) =>
    handle(request, response).then(
      (body) => body && sendJson(response, 200, body),
      (error) => sendJson(response, 400, { error: { message: `${error}` } }),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const variables = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: url, OPENAI_API_KEY: KEY, OPENAI_BASE_URL: url };
  return { variables, batches, direct, faults, close: async () => void server.close().closeAllConnections() };
}

/** A whole reply of Anthropic's, of a million tokens in and one out. */
export const anthropicMessage = (...content: object[]) => ({
  type: "message",
  id: "msg_1",
  role: "assistant",
  content,
  stop_reason: "tool_use",
  usage: { input_tokens: 1_000_000, output_tokens: 1 },
});
