import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import { freePort } from "./gitea-process.js";

const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65_534;

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

function programsFolder() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [...versions.map((name) => join(DEBIAN, name, "bin")), ...(process.env.PATH ?? "").split(delimiter)];
  const initdb = folders.map((folder) => join(folder, "initdb")).find((path) => existsSync(path));
  if (!initdb) throw new Error("PostgreSQL is not installed. Run scripts/test-programs.");
  return dirname(realpathSync(initdb));
}

/** A real server on loopback. It takes about a second, so a file's tests share one, each with its own database. */
export async function startPostgres({ isDurable = false } = {}) {
  const programs = programsFolder();
  const folder = mkdtempSync(join(tmpdir(), "pullwright-postgres-"));
  const port = await freePort();
  const urlOf = (database: string) => `postgresql://postgres@127.0.0.1:${port}/${database}`;
  // It refuses to run as root, and it must not outlive a test that is killed.
  const isRoot = process.getuid?.() === 0;
  if (isRoot) chownSync(folder, NOBODY, NOBODY);
  const user = isRoot ? [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] : [];
  const command = (program: string) => [...user, "--pdeathsig=QUIT", join(programs, program), "-D", folder];
  const initdb = [...command("initdb"), "--no-sync", "--auth=trust", "-U", "postgres", "-E", "UTF8", "--locale=C"];
  await promisify(execFile)("setpriv", initdb, { cwd: folder });
  const settings = [`port=${port}`, "listen_addresses=127.0.0.1", "unix_socket_directories=", `fsync=${isDurable}`];
  let server: ChildProcess;
  let databases = 0;

  async function query<Row extends pg.QueryResultRow>(url: string, text: string) {
    const client = new pg.Client(url).on("error", () => {});
    try {
      await client.connect();
      return (await client.query<Row>(text)).rows;
    } finally {
      await client.end();
    }
  }

  async function up() {
    const flags = settings.flatMap((setting) => ["-c", setting]);
    server = spawn("setpriv", [...command("postgres"), ...flags], { cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
    let log = "";
    server.stderr?.on("data", (chunk) => {
      log = `${log}${chunk}`.slice(-4000);
    });
    while (!(await query(urlOf("postgres"), "select 1").catch(() => undefined))) {
      if (server.exitCode !== null) throw new Error(`PostgreSQL did not start: ${log}`);
      await sleep(50);
    }
  }

  /** `crash` leaves it to recover from its log at the next start. */
  async function down(how: "cleanly" | "crash" = "cleanly") {
    if (server.exitCode !== null || server.signalCode) return;
    server.kill(how === "crash" ? "SIGQUIT" : "SIGINT");
    await once(server, "exit");
  }

  await up();
  return {
    /** Holds pg_dump, pg_restore and psql. */
    programs,
    /** The data folder. */
    folder,
    get pid() {
      return server.pid as number;
    },
    query,
    up,
    down,
    async restart(how?: "cleanly" | "crash") {
      await down(how);
      await up();
    },
    /** The URL of an empty one. `options` are those of `create database`. */
    async newDatabase(options = "") {
      const name = `test_${++databases}`;
      await query(urlOf("postgres"), `create database ${name} ${options}`);
      return urlOf(name);
    },
    async stop() {
      await down("crash");
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
