import { PullwrightError } from "../../domain/errors.js";
import { lazy } from "../../domain/lazy.js";
import { oneLine } from "../../domain/text.js";
import type { Embedder } from "../../ports/embedder.js";
import { classify } from "../problem.js";
import { type ModelSetup, selectModel } from "../selection.js";
import { createFetch } from "../transport.js";

/** A search goes on without embeddings, so it waits little and never retries. */
const LONGEST_WAIT_SECONDS = 20;

/** A provider with OpenAI's /embeddings. */
export function createHostedEmbedder(written: string, { settings, variables }: ModelSetup): Embedder {
  // Passages are short, so the window that a conversation needs to know does not matter.
  const overrides = { [written]: { contextTokens: 512 } };
  const { id, name, endpoint, hideSecrets } = selectModel(written, { settings: { ...settings, overrides }, variables });
  const { compatible } = endpoint;
  if (!compatible) {
    const cure = "Set models.embeddings to a model of local, openai, azure, ollama or one of models.servers.";
    throw new PullwrightError("config", `${id} gives no embeddings.`, cure);
  }
  const connect = lazy(async () => {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    const fetch = createFetch(endpoint.url, variables, LONGEST_WAIT_SECONDS);
    return createOpenAICompatible({ ...compatible, baseURL: endpoint.url, name: "compatible", fetch }).embeddingModel(
      name,
    );
  });
  const failure = (detail: string) =>
    new PullwrightError("config", `${id} failed: ${oneLine(hideSecrets(detail), 300)}`);
  return {
    id,
    async embed(texts, signal) {
      const model = await connect();
      const abortSignal = AbortSignal.any([signal, AbortSignal.timeout(LONGEST_WAIT_SECONDS * 1000)]);
      const { embeddings } = await Promise.resolve(model.doEmbed({ values: [...texts], abortSignal })).catch(
        (error) => {
          throw failure(classify(error).detail);
        },
      );
      if (embeddings.length !== texts.length)
        throw failure(`it embedded ${embeddings.length} of ${texts.length} texts`);
      return embeddings.map((vector) => Float32Array.from(vector));
    },
  };
}
