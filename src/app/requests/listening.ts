import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { errorCode, explain, PullwrightError } from "../../domain/errors.js";
import { LIMITS } from "./limits.js";

/** For requests under way when the server stops. */
const DRAIN_MS = 5000;
/** Longer than the 60 s of common proxies, so that they never reuse a connection just as it closes. */
const KEEP_ALIVE_MS = 65_000;

export interface Address {
  readonly host: string;
  readonly port: number;
}

export function urlOf(server: Server, host: string): string {
  return `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

export async function listen({ host, port }: Address): Promise<Server> {
  const server = createServer({
    requestTimeout: LIMITS.arrivalMs,
    headersTimeout: LIMITS.arrivalMs,
    connectionsCheckingInterval: 5000,
    keepAliveTimeout: KEEP_ALIVE_MS,
  });
  try {
    await once(server.listen(port, host.replace(/^\[|\]$/g, "")), "listening");
    return server;
  } catch (error) {
    const taken = errorCode(error) === "EADDRINUSE";
    throw new PullwrightError(
      "config",
      taken ? `Port ${port} is in use on ${host}.` : `Cannot listen on ${host}, port ${port}: ${explain(error)}`,
      taken ? "Stop what holds it, or choose another with --port." : "Choose another --host or --port.",
    );
  }
}

export async function drain(server: Server): Promise<void> {
  // A kept-alive connection that falls idle after `close` would otherwise stay until it times out.
  const sweep = setInterval(() => server.closeIdleConnections(), 50);
  const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await once(server.close(), "close");
  clearInterval(sweep);
  clearTimeout(deadline);
}
