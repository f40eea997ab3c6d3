import { isFleet } from "../fleet-mode.js";
import type { Services } from "../services.js";

const WINDOW_MS = 60_000;
/** Further keys share one count, which bounds memory. */
const MOST_KEYS = 10_000;

/** Counts one use. Gives 0 if it is allowed, else the seconds until one will be. */
export type RateLimit = (key: string) => number;

export function createRateLimit(perMinute: number, now = (): number => performance.now()): RateLimit {
  const counts = new Map<string, number>();
  let windowEnd = Number.NEGATIVE_INFINITY;

  return (given) => {
    const time = now();
    if (time >= windowEnd) {
      counts.clear();
      windowEnd = time + WINDOW_MS;
    }
    const key = counts.has(given) || counts.size < MOST_KEYS ? given : "";
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return count <= perMinute ? 0 : Math.ceil((windowEnd - time) / 1000);
  };
}

/** For callers that are known by name. A fleet's replicas count in the store, and so allow no more than one would. */
export function createCallerLimit(services: Services, perMinute: number): (caller: string) => Promise<number> {
  const own = createRateLimit(perMinute);
  return async (caller) => {
    if (!isFleet(services)) return own(caller);
    const now = Date.now();
    const count = await services.store.fleet.countRequest(caller, Math.floor(now / WINDOW_MS));
    return count <= perMinute ? 0 : Math.ceil((WINDOW_MS - (now % WINDOW_MS)) / 1000);
  };
}
