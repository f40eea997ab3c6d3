import { setMaxListeners } from "node:events";
import type { RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { startLocalService } from "../app/dashboard/local-service.js";
import { overviewOf } from "../app/dashboard/overview.js";
import { LONGEST_PERIOD_DAYS, openRecentRuns } from "../app/dashboard/recent-runs.js";
import { createAccess } from "../app/requests/access.js";
import { createBodyReader } from "../app/requests/body.js";
import { drain, listen, urlOf } from "../app/requests/listening.js";
import { startService } from "../app/service/service.js";
import type { Services } from "../app/services.js";
import { type Log, observing } from "../app/telemetry/observer.js";
import type { ServerSettings } from "../config/server-settings.js";
import { createApp } from "./app.js";
import type { ServerParts } from "./parts.js";
import { createRunFeed } from "./run-feed.js";
import { createSignIn, type SignIn } from "./sign-in/sign-in.js";
import { webhookPath } from "./webhooks.js";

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
  // Over many runs, the first pass takes several times as long as later ones. No reader should wait for it.
  await overviewOf(services, recent, { days: LONGEST_PERIOD_DAYS, offsetMinutes: 0 });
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

  const url = urlOf(server, settings.host);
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
  const { composeIdentity } = await import("../app/compose/identity.js");
  return createSignIn({ settings, provider: composeIdentity(settings, host.variables), sessions: store.sessions, log });
}
