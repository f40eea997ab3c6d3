import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createTemporalClient } from "../../src/engine/temporal/client.js";
import { freePort } from "./gitea-process.js";

/** Where scripts/test-programs puts it, for a test that is run without scripts/test. */
const PROGRAMS = `/var/tmp/pullwright-test-programs-${userInfo().uid}/bin`;
export const TEMPORAL_PATH = [process.env.PATH, PROGRAMS].join(delimiter);

export type Temporal = Awaited<ReturnType<typeof startTemporal>>;

/** A real development server on loopback. It takes seconds to start, so a file's tests share one. */
export async function startTemporal() {
  const folder = mkdtempSync(join(tmpdir(), "pullwright-temporal-"));
  const [port, metricsPort] = [await freePort(), await freePort()];
  const address = `127.0.0.1:${port}`;
  const command = [
    ...["temporal", "server", "start-dev", "--headless", "--ip=127.0.0.1", `--port=${port}`, "--log-level=error"],
    ...[`--metrics-port=${metricsPort}`, `--db-filename=${join(folder, "temporal.db")}`],
    ...["journal_mode=WAL", "synchronous=OFF"].map((pragma) => `--sqlite-pragma=${pragma}`),
    // They poll for schedules and batches, which nothing here uses.
    "--dynamic-config-value=worker.perNamespaceWorkerCount=0",
  ];
  const env = {
    PATH: TEMPORAL_PATH,
    HOME: folder,
    TEMPORAL_VERSION_CHECK_DISABLED: "1",
  };
  let server: ChildProcess;
  let log = "";

  async function up() {
    // It must not outlive a test that is killed.
    server = spawn("setpriv", ["--pdeathsig=KILL", ...command], { env, stdio: ["ignore", "ignore", "pipe"] });
    log = "";
    server.stderr?.on("data", (chunk) => {
      log = `${log}${chunk}`.slice(-4000);
    });
    while (!(await answers(address))) {
      if (server.exitCode !== null) throw new Error(`Temporal did not start. Run scripts/test-programs. ${log}`);
      await sleep(200);
    }
  }

  /** Kills it. Its port and its data stay for `up`. */
  async function down() {
    if (server.exitCode !== null || server.signalCode) return;
    server.kill("SIGKILL");
    await once(server, "exit");
  }

  await up();
  return {
    address,
    metricsUrl: `http://127.0.0.1:${metricsPort}/metrics`,
    get pid() {
      return server.pid as number;
    },
    /** Its last words, once it has ended. */
    ending: () => ((server.exitCode ?? server.signalCode) === null ? undefined : `Temporal has ended. ${log}`),
    up,
    down,
    async restart() {
      await down();
      await up();
    },
    async stop() {
      await down();
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

async function answers(address: string) {
  const client = createTemporalClient({ address, namespace: "default", tls: false }, 0);
  return client
    .check()
    .then(
      () => true,
      () => false,
    )
    .finally(() => client.close());
}
