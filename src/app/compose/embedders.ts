import { join } from "node:path";
import type { Settings } from "../../config/settings.js";
import { PullwrightError } from "../../domain/errors.js";
import { matchesName } from "../../policy/globs.js";
import type { Redactor } from "../../policy/redaction.js";
import type { ResultCache } from "../../ports/cache.js";
import type { Embedder } from "../../ports/embedder.js";

interface Parts {
  readonly home: string;
  readonly variables: Readonly<Record<string, string | undefined>>;
  readonly cache: ResultCache;
  readonly redactor: Redactor;
}

const LOCAL = "local/";

/** Gives the embedder that the settings name, if they name one. A process loads each local model once. */
export function composeEmbedders({ home, variables, cache, redactor }: Parts) {
  const loaded = new Map<string, Embedder>();

  async function local(name: string): Promise<Embedder> {
    const { createLocalEmbedder } = await import("../../models/embeddings/local.js");
    const embedder = loaded.get(name) ?? createLocalEmbedder(name, join(home, "models"));
    loaded.set(name, embedder);
    return embedder;
  }

  /** Passages of the code leave the machine, so the rules for any other model hold. */
  async function hosted(id: string, { models, policy }: Settings): Promise<Embedder> {
    if (!policy.modelLists.every((globs) => matchesName(globs, id))) {
      const cure = "Choose a local model, or one that matches policy.allowedModels.";
      throw new PullwrightError("config", `${id} may not be used on this repository.`, cure);
    }
    const { createHostedEmbedder } = await import("../../models/embeddings/hosted.js");
    const embedder = createHostedEmbedder(id, { settings: models, variables });
    return { id: embedder.id, embed: (texts, signal) => embedder.embed(texts.map(redactor.text), signal) };
  }

  /** Nothing is loaded or checked before the first use, whose failure a search outlives. */
  return (settings: Settings): Embedder | undefined => {
    const id = settings.models.embeddings;
    if (!id) return undefined;
    return {
      id,
      async embed(texts, signal) {
        const embedder = await (id.startsWith(LOCAL) ? local(id.slice(LOCAL.length)) : hosted(id, settings));
        const { cachedEmbedder } = await import("../../models/embeddings/cached.js");
        return cachedEmbedder(embedder, cache).embed(texts, signal);
      },
    };
  };
}
