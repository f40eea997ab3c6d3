import { Agent, type Dispatcher, ProxyAgent } from "undici";
import { proxyFor } from "../../config/proxy.js";
import type { Host } from "../../ports/host.js";

/** The way to a team's server: direct, or through the proxy that the variables name for it. */
export function dispatcherFor(url: URL, variables: Host["variables"], options: Agent.Options): Dispatcher {
  const uri = proxyFor(url.href, variables);
  return uri ? new ProxyAgent({ ...options, uri }) : new Agent(options);
}
