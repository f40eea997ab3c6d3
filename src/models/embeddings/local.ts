import { explain, PullwrightError } from "../../domain/errors.js";
import { lazy } from "../../domain/lazy.js";
import { Turns } from "../../domain/turns.js";
import type { Embedder } from "../../ports/embedder.js";

/** Not a literal in the import, since the package is absent from most installs and from the compiler's view. */
const PACKAGE = "@huggingface/transformers";

type Extract = (text: string, options: { pooling: "mean"; normalize: true }) => Promise<{ data: Float32Array }>;

interface Transformers {
  pipeline(task: "feature-extraction", model: string, options: object): Promise<Extract>;
}

/** An ONNX model on this machine's CPU. `name` is a folder, or a model on Hugging Face, which is kept in `folder`. */
export function createLocalEmbedder(name: string, folder: string): Embedder {
  const turns = new Turns();
  const load = lazy(async () => {
    const { pipeline } = await importTransformers();
    // One thread: forty runs share the machine, and idle threads spin.
    const options = { cache_dir: folder, dtype: "q8", session_options: { intraOpNumThreads: 1 } };
    return pipeline("feature-extraction", name, options);
  });
  return {
    id: `local/${name}`,
    async embed(texts, signal) {
      const extract = await load();
      // One text at a time, so that its vector does not depend on the padding of a batch.
      const embedOne = async (text: string): Promise<Float32Array> => {
        signal.throwIfAborted();
        return (await extract(text, { pooling: "mean", normalize: true })).data;
      };
      return Promise.all(texts.map((text) => turns.take(() => embedOne(text))));
    },
  };
}

async function importTransformers(): Promise<Transformers> {
  try {
    return (await import(PACKAGE)) as Transformers;
  } catch (error) {
    const cure = `Install it beside Pullwright, with --global if that is global: npm install --ignore-scripts ${PACKAGE}`;
    throw new PullwrightError("config", `A local embedding model needs ${PACKAGE}: ${explain(error)}`, cure);
  }
}
