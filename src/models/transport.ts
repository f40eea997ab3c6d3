import { Agent, type Dispatcher, ProxyAgent, fetch as undiciFetch } from "undici";
import { proxyFor } from "../config/proxy.js";
import type { Variables } from "./providers/variables.js";

/** Several times what the longest reply takes, with an event for each token. */
const MAX_ANSWER_BYTES = 64 * 2 ** 20;

/**
 * A fetch for one provider that fails after `silenceSeconds` without a byte.
 * Node's own ignores proxy variables, and gives up after 300 seconds whatever the setting.
 */
export function createFetch(
  url: string,
  variables: Variables,
  silenceSeconds: number,
  { maxBytes = MAX_ANSWER_BYTES }: { maxBytes?: number } = {},
): typeof fetch {
  const silenceMs = Math.ceil(silenceSeconds * 1000);
  const limits = { headersTimeout: silenceMs, bodyTimeout: silenceMs, maxResponseSize: maxBytes };
  const uri = proxyFor(url, variables);
  const dispatcher: Dispatcher = uri ? new ProxyAgent({ ...limits, uri }) : new Agent(limits);
  // A redirect would carry the key's header to another host. With "error", undici misses an abort after collecting garbage.
  const options = { dispatcher, redirect: "manual" } as const;
  const send: typeof undiciFetch = (input, init) => undiciFetch(input, { ...init, ...options });
  return send as unknown as typeof fetch;
}
