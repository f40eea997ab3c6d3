import { join } from "node:path";
import { lazy } from "../../domain/lazy.js";
import type { LlamaModels } from "../../models/local/local-models.js";
import type { Host } from "../../ports/host.js";

export interface ComposedLocalModels {
  open(): Promise<LlamaModels>;
  close(): Promise<void>;
}

export function composeLocalModels(host: Host, home: string): ComposedLocalModels {
  let opened: LlamaModels | undefined;
  return {
    open: lazy(async () => {
      const [{ LlamaModels }, { tryLock }] = await Promise.all([
        import("../../models/local/local-models.js"),
        import("../../workspace/lock.js"),
      ]);
      opened = new LlamaModels({ host, folder: join(home, "models"), tryLock });
      return opened;
    }),
    close: async () => opened?.close(),
  };
}
