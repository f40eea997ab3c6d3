import { z } from "zod";
import { type Send, sendJson } from "../json-request.js";
import { type BatchApi, batchesWithin, readJsonLines } from "./batch-api.js";

/** The files hold a repository's code, so they are not left with the provider for longer than a stalled run needs. */
const EXPIRY = { anchor: "created_at", seconds: 7 * 24 * 3600 };
const ENDED = ["completed", "failed", "expired", "cancelled"];

const complaint = z.object({ message: z.string().nullish() });
const batch = z.object({
  id: z.string(),
  created_at: z.number().transform((seconds) => 1000 * seconds),
  status: z.string(),
  output_file_id: z.string().nullish(),
  error_file_id: z.string().nullish(),
  errors: z.object({ data: z.array(complaint).nullish() }).nullish(),
  metadata: z.record(z.string(), z.string()).nullish(),
});
const page = z.object({ data: z.array(batch), has_more: z.boolean() });
const line = z.object({
  custom_id: z.string(),
  response: z.object({ status_code: z.int(), body: z.looseObject({ error: complaint.nullish() }) }).nullish(),
  error: complaint.nullish(),
});

async function upload(send: Send, request: object): Promise<string> {
  const form = new FormData();
  form.set("purpose", "batch");
  for (const [name, value] of Object.entries(EXPIRY)) form.set(`expires_after[${name}]`, `${value}`);
  form.set("file", new Blob([`${JSON.stringify(request)}\n`]), "request.jsonl");
  // Encoded here, since the transport's own fetch does not know Node's FormData.
  const encoded = new Response(form);
  const init = { method: "POST", headers: Object.fromEntries(encoded.headers), body: await encoded.arrayBuffer() };
  return z.object({ id: z.string() }).parse(await (await send("/files", init)).json()).id;
}

export const openaiBatches: BatchApi = {
  async submit(send, key, { path, body }) {
    const url = `/v1${path}`;
    const created = await sendJson(send, "/batches", batch, {
      input_file_id: await upload(send, { custom_id: key, method: "POST", url, body }),
      endpoint: url,
      completion_window: "24h",
      output_expires_after: EXPIRY,
      metadata: { pullwright: key },
    });
    return created.id;
  },

  async read(send, key, id) {
    const found = await sendJson(send, `/batches/${encodeURIComponent(id)}`, batch);
    if (!ENDED.includes(found.status)) return { state: "pending" };
    // What was answered before a batch expired or was cancelled is in its output, and is billed.
    const file = found.output_file_id ?? found.error_file_id;
    const lines = file ? await readJsonLines(await send(`/files/${encodeURIComponent(file)}/content`), line) : [];
    const { response, error } = lines.find(({ custom_id }) => custom_id === key) ?? {};
    if (response?.status_code === 200) return { state: "answered", body: response.body };
    const cause = response?.body.error ?? error ?? found.errors?.data?.[0];
    return { state: "failed", detail: cause?.message ?? found.status };
  },

  async find(send, key, window) {
    const batches = await batchesWithin(window, (after) =>
      sendJson(send, `/batches?limit=100${after ? `&after=${encodeURIComponent(after)}` : ""}`, page),
    );
    return batches.find(({ metadata }) => metadata?.pullwright === key);
  },
};
