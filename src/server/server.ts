import { once, setMaxListeners } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { startLocalService } from "../app/dashboard/local-service.js";
import { openRecentRuns } from "../app/dashboard/recent-runs.js";
import { startService } from "../app/service/service.js";
import type { Services } from "../app/services.js";
import { type Log, observing } from "../app/telemetry/observer.js";
import type { ServerSettings } from "../config/server-settings.js";
import { errorCode, explain, PullwrightError } from "../domain/errors.js";
import { createAccess } from "./access.js";
import { createApp } from "./app.js";
import { createBodyReader } from "./body.js";
import { LIMITS } from "./limits.js";
import type { ServerParts } from "./parts.js";
import { createRunFeed } from "./run-feed.js";
import { createSignIn, type SignIn } from "./sign-in/sign-in.js";
import { webhookPath } from "./webhooks.js";

/** For requests under way when the server stops. */
const DRAIN_MS = 5000;
/** Longer than the 60 s of common proxies, so that they never reuse a connection just as it closes. */
const KEEP_ALIVE_MS = 65_000;

export interface ServerOrder extends Pick<ServerParts, "local"> {
  readonly settings: ServerSettings;
  /** The name under which callers act when there are no tokens. */
  readonly localUser: string;
  readonly log: Log;
}

export interface RunningServer {
  readonly url: string;
  /** By the name of the forge or tracker. */
  readonly webhooks: Readonly<Record<string, string>>;
  stop(): Promise<void>;
}

/** The service behind its HTTP server. No run is taken up unless the address is allowed and free. */
export async function startServer(services: Services, order: ServerOrder): Promise<RunningServer> {
  const { settings, local } = order;
  const log: Log = (line, fields) => order.log(services.redactor.text(line), fields);
  const access = createAccess(settings, services.host.variables, order.localUser);
  const signIn = await signInFor(services, settings, log);
  const identify: ServerParts["identify"] = async (headers) =>
    (headers.authorization ? undefined : await signIn?.callerFor(headers)) ?? access(headers);
  const recent = await openRecentRuns(services.store.facts);
  const server = await listen(settings);
  const notYet: RequestListener = (_, response) => void response.writeHead(503, { "retry-after": "1" }).end();
  server.on("request", notYet);

  const feed = createRunFeed();
  const observer = await observing(services, feed, log);
  const service = await (local ? startLocalService : startService)(services, { observer, log }).catch(
    (error: unknown) => {
      server.close();
      throw error;
    },
  );
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const readBody = createBodyReader();
  const app = createApp({
    services,
    service,
    settings,
    feed,
    recent,
    signIn,
    local,
    identify,
    readBody,
    stopping: stop.signal,
    log,
  });
  // The models' clients share this process, and expect the platform's own Request and Response.
  server.off("request", notYet).on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  const { port } = server.address() as AddressInfo;
  const url = `http://${isIPv6(settings.host) ? `[${settings.host}]` : settings.host}:${port}`;
  return {
    url,
    webhooks: Object.fromEntries(services.connections.trackerNames.map((name) => [name, url + webhookPath(name)])),
    async stop() {
      stop.abort();
      await Promise.all([drain(server), service.stop()]);
    },
  };
}

async function signInFor(
  { host, store }: Services,
  { oidc: settings }: ServerSettings,
  log: ServerOrder["log"],
): Promise<SignIn | undefined> {
  if (!settings) return undefined;
  const { composeIdentity } = await import("../app/compose-identity.js");
  return createSignIn({ settings, provider: composeIdentity(settings, host.variables), sessions: store.sessions, log });
}

async function listen({ host, port }: ServerSettings): Promise<Server> {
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

async function drain(server: Server): Promise<void> {
  // A kept-alive connection that falls idle after `close` would otherwise stay until it times out.
  const sweep = setInterval(() => server.closeIdleConnections(), 50);
  const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await once(server.close(), "close");
  clearInterval(sweep);
  clearTimeout(deadline);
}
