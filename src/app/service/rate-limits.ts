import type { Outages } from "../../engine/outages.js";
import type { Connections } from "../../ports/connections.js";
import type { ForgeRepository } from "../../ports/forge.js";

/** A run puts up with a forge's refusal in its own way, so the others must hear of it from here. */
export function reportingRateLimits(connections: Connections, outages: Outages): Connections {
  function reporting(name: string, repository: ForgeRepository): ForgeRepository {
    const report = async (error: unknown): Promise<never> => {
      await outages.reportIfRateLimit(name, error);
      throw error;
    };
    const methods = Object.entries(repository).filter(([, value]) => typeof value === "function");
    const wrapped = methods.map(([key, method]) => [
      key,
      (...input: unknown[]) => {
        const result: unknown = Reflect.apply(method, repository, input);
        return result instanceof Promise ? result.catch(report) : result;
      },
    ]);
    return { ...repository, ...Object.fromEntries(wrapped) };
  }

  return {
    ...connections,
    async forge(name) {
      const forge = await connections.forge(name);
      return { ...forge, repository: (path) => reporting(name, forge.repository(path)) };
    },
  };
}
