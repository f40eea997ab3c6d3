import { existsSync } from "node:fs";
import { mkdir, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fleetOf } from "../../config/fleet-of.js";
import { isErrorOfKind, PullwrightError } from "../../domain/errors.js";
import { loadClient } from "../../engine/temporal/packages.js";
import type { Host } from "../../ports/host.js";
import { findPostgres } from "../../toolchains/built-in-services.js";
import { tryLock } from "../../workspace/lock.js";
import type { Services } from "../services.js";
import { freePort, type Part, type PartSpec, startPart } from "./part.js";
import { localPostgres } from "./postgres.js";

export interface LocalFleetOrder {
  readonly workers: number;
  readonly port?: number;
  /** Starts this command line. */
  readonly pullwright: readonly string[];
  readonly signal: AbortSignal;
  onProgress(text: string): void;
  onReady(fleet: LocalFleet): void;
}

export interface LocalFleet {
  readonly url: string;
  readonly workers: number;
  readonly postgresUrl: string;
  readonly postgresPasswordFile: string;
  readonly temporalAddress: string;
  readonly logs: string;
}

type Surroundings = Pick<Services, "home" | "host" | "settingsFile" | "operator">;
type Start = (log: string, spec: Omit<PartSpec, "logFile">) => Promise<RegExpExecArray>;

/** Runs a whole fleet on this machine until `signal` aborts. If a part ends, it stops the others and throws. */
export async function runLocalFleet(surroundings: Surroundings, order: LocalFleetOrder): Promise<void> {
  const programs = await findPrograms(surroundings.host);
  const folder = join(surroundings.home, "fleet");
  const logs = join(folder, "logs");
  await mkdir(logs, { recursive: true, mode: 0o700 });
  const unlock = tryLock(join(folder, "lock"), join(folder, "locking"));
  if (!unlock) {
    const cure = "Stop it first, or set PULLWRIGHT_HOME to another folder.";
    throw new PullwrightError("usage", `A local fleet is already running in ${folder}.`, cure);
  }
  const stores: Part[] = [];
  const users: Part[] = [];
  const starter =
    (parts: Part[]): Start =>
    (log, spec) => {
      const part = startPart({ ...spec, logFile: join(logs, `${log}.log`) });
      parts.push(part);
      return part.untilReady(order.signal);
    };
  try {
    order.onProgress("Starting PostgreSQL and Temporal");
    const { variables, ...addresses } = await startStores(programs, folder, starter(stores));
    order.onProgress("Starting the server and the workers");
    const url = await startUsers(surroundings, order, variables, starter(users));
    order.onReady({ url, workers: order.workers, ...addresses, logs });
    const aborted = new Promise<undefined>((resolve) =>
      order.signal.addEventListener("abort", () => resolve(undefined)),
    );
    const failure = await Promise.race([aborted, ...[...stores, ...users].map(({ ended }) => ended)]);
    if (failure) throw failure;
    order.onProgress("Stopping. Unfinished runs go on at the next start.");
  } finally {
    for (const parts of [users, stores]) await Promise.all(parts.map((part) => part.stop()));
    unlock();
  }
}

/** Names all that is missing at once. */
async function findPrograms(host: Host): Promise<{ postgres: string; temporal: string }> {
  const [initdb, temporal] = await Promise.all([findPostgres(host), host.which("temporal")]);
  const missing = new Map<string, string>();
  if (!initdb) missing.set("PostgreSQL", "Install PostgreSQL, as with `apt-get install postgresql`.");
  if (!temporal)
    missing.set("Temporal's command line", "Put `temporal` on PATH. conda-forge has it as temporalio-cli.");
  await loadClient().catch((error: unknown) => {
    if (!isErrorOfKind(error, "config")) throw error;
    missing.set("Temporal's packages", error.cure ?? error.message);
  });
  if (initdb && temporal && missing.size === 0) return { postgres: dirname(await realpath(initdb.path)), temporal };
  const names = new Intl.ListFormat("en-GB").format(missing.keys());
  throw new PullwrightError("config", `A local fleet needs ${names}.`, [...missing.values()].join("\n"));
}

async function startStores(programs: { postgres: string; temporal: string }, folder: string, start: Start) {
  const postgres = await localPostgres(programs.postgres, folder);
  const port = String(await freePort());
  const options = ["--headless", "--ip", "127.0.0.1", "--port", port, "--db-filename", join(folder, "temporal.db")];
  await Promise.all([
    start("postgres", postgres.part),
    start("temporal", {
      name: "Temporal",
      argv: [programs.temporal, "server", "start-dev", ...options],
      variables: { HOME: folder, TEMPORAL_VERSION_CHECK_DISABLED: "1" },
      ready: /^(Temporal )?Server:/m,
      stopSignal: "TERM",
    }),
  ]);
  const temporalAddress = `127.0.0.1:${port}`;
  // These win over a settings file that was written for another fleet.
  const variables = {
    PULLWRIGHT_POSTGRES_URL: postgres.url.replace("@", `:${postgres.password}@`),
    PULLWRIGHT_TEMPORAL_ADDRESS: temporalAddress,
    PULLWRIGHT_TEMPORAL_NAMESPACE: "default",
    PULLWRIGHT_TEMPORAL_TLS: "false",
  };
  return { variables, postgresUrl: postgres.url, postgresPasswordFile: postgres.passwordFile, temporalAddress };
}

/** Gives the server's URL. Each has a state folder of its own, as on separate machines. */
async function startUsers(
  { home, host, settingsFile, operator }: Surroundings,
  { pullwright, port, workers }: LocalFleetOrder,
  variables: Readonly<Record<string, string>>,
  start: Start,
): Promise<string> {
  const config = existsSync(settingsFile) ? ["--config", settingsFile] : [];
  // Another fleet's password would win over the one in the URL.
  const { postgres, temporal } = fleetOf(operator, variables);
  const inherited = { ...host.variables, [postgres.passwordVariable]: undefined, [temporal.apiKeyVariable]: undefined };
  const startOne = (id: string, name: string, command: readonly string[], ready: RegExp) =>
    start(id, {
      name,
      argv: [...pullwright, ...command, "--json", ...config],
      variables: { ...inherited, ...variables, PULLWRIGHT_HOME: join(home, "fleet", id) },
      ready,
      stopSignal: "TERM",
    });
  const serve = ["serve", ...(port === undefined ? [] : ["--port", String(port)])];
  const [[, url = ""]] = await Promise.all([
    startOne("server", "The server", serve, /^ {2}"url": "(.+)"/m),
    ...Array.from({ length: workers }, (_, index) =>
      startOne(`worker-${index + 1}`, `Worker ${index + 1}`, ["worker"], /^ {2}"worker": /m),
    ),
  ]);
  return url;
}
