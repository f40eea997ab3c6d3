import { z } from "zod";
import { type Send, sendJson } from "../json-request.js";
import { type BatchApi, batchesWithin, readJsonLines } from "./batch-api.js";

const BATCHES = "/messages/batches";

const batch = z.object({
  id: z.string(),
  created_at: z.string().transform(Date.parse),
  processing_status: z.string(),
  request_counts: z.record(z.string(), z.number()),
});
const page = z.object({ data: z.array(batch), has_more: z.boolean() });
const line = z.object({
  custom_id: z.string(),
  result: z.object({
    type: z.string(),
    message: z.unknown().optional(),
    error: z.object({ error: z.object({ message: z.string() }).optional() }).optional(),
  }),
});

const pathOf = (id: string): string => `${BATCHES}/${encodeURIComponent(id)}`;

/** Not from `results_url`, which names Anthropic's own host even behind a gateway. */
async function resultIn(send: Send, key: string, id: string) {
  const lines = await readJsonLines(await send(`${pathOf(id)}/results`), line);
  return lines.find(({ custom_id }) => custom_id === key)?.result;
}

export const anthropicBatches: BatchApi = {
  submit: async (send, key, { body }) =>
    (await sendJson(send, BATCHES, batch, { requests: [{ custom_id: key, params: body }] })).id,

  async read(send, key, id) {
    if ((await sendJson(send, pathOf(id), batch)).processing_status !== "ended") return { state: "pending" };
    const result = await resultIn(send, key, id);
    if (result?.type === "succeeded") return { state: "answered", body: result.message };
    return { state: "failed", detail: result?.error?.error?.message ?? result?.type ?? "it has no result" };
  },

  /** A batch shows its requests' keys only once it has ended, so those of the same moment must be waited for. */
  async find(send, key, window) {
    const batches = await batchesWithin(window, (after) =>
      sendJson(send, `${BATCHES}?limit=100${after ? `&after_id=${encodeURIComponent(after)}` : ""}`, page),
    );
    const single = batches.filter(
      ({ request_counts }) => Object.values(request_counts).reduce((a, b) => a + b, 0) === 1,
    );
    const ended = single.filter(({ processing_status }) => processing_status === "ended");
    for (const { id } of ended) if (await resultIn(send, key, id)) return { id };
    return ended.length < single.length ? "undecided" : undefined;
  },
};
