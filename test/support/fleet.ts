import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { QueryResultRow } from "pg";
import { launch } from "./command-line.js";
import { makeFolder, removeFolder, writeFiles } from "./folders.js";
import { freePort } from "./gitea-process.js";
import { startPostgres } from "./postgres.js";
import { startTemporal } from "./temporal.js";

interface FleetSpec {
  readonly workers: number;
  readonly settings: object;
  readonly variables: Record<string, string>;
  /** Has PostgreSQL flush each commit. */
  readonly isDurable?: boolean;
}

/** They must not outlive a test that is killed. */
const ORPHAN_WATCH = `data:text/javascript,setInterval(() => process.ppid === ${process.pid} || process.kill(process.pid, 9), 2000).unref()`;

export type Fleet = Awaited<ReturnType<typeof startFleet>>;

/** PostgreSQL, Temporal, the built server and the built workers. Each process starts with an empty state folder. */
export async function startFleet({ workers: count, settings, variables, isDurable }: FleetSpec) {
  const folder = makeFolder();
  writeFiles(folder, { "config.yml": JSON.stringify(settings) });
  const [postgres, temporal, port] = await Promise.all([startPostgres({ isDurable }), startTemporal(), freePort()]);
  const database = await postgres.newDatabase();
  const addresses = { PULLWRIGHT_POSTGRES_URL: database, PULLWRIGHT_TEMPORAL_ADDRESS: temporal.address };
  const started: ReturnType<typeof launch>[] = [];
  const killed = new Set<object>();

  async function start(...command: string[]) {
    const options = {
      home: join(folder, `machine-${started.length}`),
      cwd: folder,
      nodeOptions: ["--import", ORPHAN_WATCH],
      variables: { ...variables, ...addresses },
    };
    const running = launch([...command, "--json", "--config", "config.yml"], options);
    const { child, output, ended } = running;
    started.push(running);
    while (!output.stdout.endsWith("\n}\n") || output.stdout.includes('"error"')) {
      const ending = await Promise.race([ended, sleep(100)]);
      if (ending) throw new Error(`${command[0]} ended with ${ending.code}: ${ending.stderr}`);
      // A worker would wait for it for good.
      if (temporal.ending()) throw new Error(temporal.ending());
    }
    return {
      pid: child.pid as number,
      child,
      kill: () => child.kill("SIGKILL") && killed.add(child) && once(child, "exit"),
    };
  }

  async function stop() {
    for (const { child } of started) child.kill("SIGKILL");
    await Promise.all([...started.map(({ ended }) => ended), postgres.stop(), temporal.stop()]);
    removeFolder(folder);
  }

  const startServer = async () => ({
    ...(await start("serve", "--port", String(port))),
    url: `http://127.0.0.1:${port}`,
  });
  const [server, workers] = await Promise.all([
    startServer(),
    Promise.all(Array.from({ length: count }, () => start("worker"))),
  ]).catch((error: unknown) => stop().then(() => Promise.reject(error)));

  const fleet = {
    postgres,
    temporal,
    server,
    workers,
    stop,
    query: <Row extends QueryResultRow>(text: string) => postgres.query<Row>(database, text),
    /** Kills it, and starts another in its place. */
    async replaceWorker(index: number) {
      await workers[index]?.kill();
      workers[index] = await start("worker");
    },
    async replaceServer() {
      await fleet.server.kill();
      fleet.server = await startServer();
    },
    /** What ended by itself, or by a signal that nobody here sent. */
    crashes: () =>
      started.filter(({ child }) => (child.exitCode ?? child.signalCode) !== null && !killed.has(child)).length,
    /** The last lines of each process's log. */
    troubles: (lines = 8) =>
      started.flatMap(({ output }, index) =>
        output.stderr
          .split("\n")
          .filter(Boolean)
          .slice(-lines)
          .map((line) => `machine-${index}: ${line.slice(0, 400)}`),
      ),
  };
  return fleet;
}
