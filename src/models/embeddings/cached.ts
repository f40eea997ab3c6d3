import { keyOf } from "../../domain/digest.js";
import type { ResultCache } from "../../ports/cache.js";
import type { Embedder } from "../../ports/embedder.js";

/** Keeps each vector by its model and its text, so every commit and run shares it. */
export function cachedEmbedder(embedder: Embedder, cache: ResultCache): Embedder {
  const keyFor = (text: string): string => keyOf("embedding", embedder.id, text);
  return {
    id: embedder.id,
    async embed(texts, signal) {
      const vectors = new Map<string, Float32Array>();
      for (const text of texts) {
        const stored = await cache.get(keyFor(text));
        if (Array.isArray(stored) && stored.every(Number.isFinite)) vectors.set(text, Float32Array.from(stored));
      }
      const missing = [...new Set(texts)].filter((text) => !vectors.has(text));
      const fresh = missing.length > 0 ? await embedder.embed(missing, signal) : [];
      for (const [index, text] of missing.entries()) {
        const rounded = Array.from(fresh[index] ?? [], (value) => Number(value.toPrecision(4)));
        await cache.put(keyFor(text), rounded);
        vectors.set(text, Float32Array.from(rounded));
      }
      return texts.map((text) => vectors.get(text) ?? new Float32Array());
    },
  };
}
