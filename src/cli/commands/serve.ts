import { once } from "node:events";
import { startCacheUpkeep } from "../../app/caches/upkeep.js";
import { composeServices } from "../../app/compose/compose.js";
import { isFleet } from "../../app/fleet-mode.js";
import { withRepository } from "../../app/repositories/with-repository.js";
import { isOpenServer } from "../../app/requests/access.js";
import { reviewAnnouncement } from "../../app/service/reviews/announcement.js";
import type { Services } from "../../app/services.js";
import { checkBeforeServing } from "../../app/setup/doctor.js";
import type { Log } from "../../app/telemetry/observer.js";
import { installationSettings } from "../../config/settings-files.js";
import { PullwrightError } from "../../domain/errors.js";
import { startServer } from "../../server/server.js";
import { currentUser, type GlobalOptions, stopSignal } from "../invocation.js";
import { createLog } from "../log.js";
import { INFO, type LongRunningOptions, runLong } from "../long-running.js";
import { print, printable, printJson } from "../terminal.js";

interface UiOptions extends GlobalOptions {
  readonly port: number;
  readonly repo?: string;
}

export function serve(options: LongRunningOptions): Promise<void> {
  return runLong(options, {
    name: "The service",
    check: (services) => checkBeforeServing(services, "server"),
    runUntil: (stopped, services, log) => serveUntil(stopped, services, log, options),
  });
}

async function serveUntil(
  stopped: AbortSignal,
  services: Services,
  log: Log,
  { host, port, json }: LongRunningOptions,
): Promise<void> {
  const { server: configured } = installationSettings(services.operator);
  const settings = { ...configured, host: host || configured.host, port: port ?? configured.port };
  const server = await startServer(services, { settings, localUser: currentUser(), log });
  const { url, webhooks } = server;
  if (json) printJson({ url, webhooks });
  else {
    print(`Listening on ${url}`);
    print(`Dashboard: ${settings.oidc?.url ?? url}`);
    for (const [name, address] of Object.entries(webhooks)) print(`Webhook of ${printable(name)}: ${address}`);
  }
  if (isOpenServer(settings)) {
    log("No tokens are set, so the API answers this machine alone.", INFO);
  }
  if (services.connections.trackerNames.length === 0) {
    log("No forge is connected, so tickets come only through the API. `pullwright init` connects one.", INFO);
  }
  if (isFleet(services)) log("In fleet mode, `pullwright worker` works on the runs.", INFO);
  const reviews = reviewAnnouncement(services);
  if (reviews) log(reviews, INFO);

  const upkeep = startCacheUpkeep(services, { warm: false, log });
  if (!stopped.aborted) await once(stopped, "abort");
  log(isFleet(services) ? "Stopping." : "Stopping. Unfinished runs go on at the next start.", INFO);
  await Promise.all([server.stop(), upkeep.stop()]);
  log("Stopped.", INFO);
}

/** The dashboard for this machine's own runs. It needs no model or sandbox until a run is started. */
export async function ui({ config, json, port, repo }: UiOptions): Promise<void> {
  const services = await composeServices({ variables: process.env, configFile: config });
  const stopped = stopSignal({ exitCode: 0 });
  try {
    const { server: configured } = installationSettings(services.operator);
    const settings = { ...configured, host: "127.0.0.1", port, tokens: {}, oidc: undefined };
    const local = { repo: await locate(services, repo) };
    const server = await startServer(services, { settings, local, localUser: currentUser(), log: createLog() });
    if (json) printJson({ url: server.url });
    else print(`Dashboard: ${server.url}\nRuns that you start there work in this process. Ctrl-C stops it.`);
    if (!stopped.aborted) await once(stopped, "abort");
    await server.stop();
  } finally {
    await services.close();
  }
}

/** Outside a repository there is still every run to look at. */
function locate(services: Services, repo: string | undefined): Promise<string | undefined> {
  return withRepository(services, repo ?? ".", async ({ location }) => location).catch((error: unknown) => {
    if (repo !== undefined || !(error instanceof PullwrightError)) throw error;
    return undefined;
  });
}
