import { installationSettings } from "../../config/settings-files.js";
import { explain } from "../../domain/errors.js";
import { type Pump, startPump } from "../../engine/pump.js";
import type { Services } from "../services.js";
import { removeExpiredDescriptions } from "./descriptions.js";
import { createTrimmer } from "./trim.js";
import { busiestRepositories, warmRepository } from "./warm.js";

const EVERY_MS = 5 * 60_000;
/** Beyond this share of the limit, what is warmed would only push out what runs have just used. */
const WARM_BELOW = 0.8;

interface UpkeepOptions {
  /** For a process that takes its runs from a whole fleet's, and so meets repositories that it has not seen. */
  readonly warm: boolean;
  log(text: string): void;
}

/** Keeps this machine's caches within their limit, and warm, until it is stopped. */
export function startCacheUpkeep(services: Services, { warm, log }: UpkeepOptions): Pump {
  const { warmRepositories, diskMb } = installationSettings(services.operator).cache;
  const trim = createTrimmer(services);
  const stopping = new AbortController();
  const complain = (what: string, error: unknown): void => {
    if (!stopping.signal.aborted) log(services.redactor.text(`${what}: ${explain(error)}`));
  };
  let warmed = new Map<string, string>();

  async function warmBusiest(): Promise<void> {
    const before = warmed;
    warmed = new Map();
    for (const request of await busiestRepositories(services.store.runs, warmRepositories)) {
      if (stopping.signal.aborted) return;
      try {
        const commit = await warmRepository(services, request, before.get(request.repo), stopping.signal);
        warmed.set(request.repo, commit);
        if (commit !== before.get(request.repo) && (await trim()).busyness >= WARM_BELOW) return;
      } catch (error) {
        complain(`${request.repo} could not be warmed`, error);
      }
    }
  }

  async function turn(): Promise<void> {
    const { fullness, busyness } = await trim();
    if (fullness > 1) log(`The caches in use take ${Math.ceil(fullness * diskMb)} MB, and cache.diskMb is ${diskMb}.`);
    await removeExpiredDescriptions(services);
    if (warm && warmRepositories > 0 && busyness < WARM_BELOW) await warmBusiest();
  }

  const pump = startPump(EVERY_MS, turn, (error) => complain("The caches could not be looked after", error));
  return {
    nudge: pump.nudge,
    stop() {
      stopping.abort();
      return pump.stop();
    },
  };
}
