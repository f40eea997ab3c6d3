import { Agent, type Dispatcher, ProxyAgent, fetch as undiciFetch } from "undici";
import { proxyFor } from "../config/proxy.js";
import type { Variables } from "./providers/variables.js";

/**
 * A fetch for one provider that fails after `silenceSeconds` without a byte.
 * Node's own ignores proxy variables, and gives up after 300 seconds whatever the setting.
 */
export function createFetch(
  url: string,
  variables: Variables,
  silenceSeconds: number,
  redirect: "error" | "manual" = "error",
): typeof fetch {
  const silenceMs = Math.ceil(silenceSeconds * 1000);
  const timeouts = { headersTimeout: silenceMs, bodyTimeout: silenceMs };
  const uri = proxyFor(url, variables);
  const dispatcher: Dispatcher = uri ? new ProxyAgent({ ...timeouts, uri }) : new Agent(timeouts);
  // A redirect would carry the key's header to another host.
  const options = { dispatcher, redirect, window: null } as const;
  const send: typeof undiciFetch = (input, init) => undiciFetch(input, { ...init, ...options });
  return send as unknown as typeof fetch;
}
