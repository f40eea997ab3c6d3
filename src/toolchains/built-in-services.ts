import { readdir } from "node:fs/promises";
import { dirname } from "node:path";
import { PullwrightError } from "../domain/errors.js";
import { shellQuote } from "../domain/text.js";
import type { Host } from "../ports/host.js";
import type { Runtime } from "../workspace/workspace.js";
import { readAsset } from "./assets.js";
import { findProgram, mergeRuntimes, type Program, programAt, requireProgram } from "./programs.js";

export interface Service {
  /** Stays in the foreground. `$SERVICE_FOLDER` is new and empty. */
  readonly command: string;
  readonly port: number;
  /** Succeeds once the service takes requests, where an open port does not say so. */
  readonly isReady?: string;
  readonly runtime: Runtime;
}

/** Debian keeps the server's programs off PATH, in a folder for each version. */
const DEBIAN_POSTGRES = "/usr/lib/postgresql";

export async function postgresService(host: Host, port = 5432): Promise<Service> {
  const initdb = await findPostgres(host);
  if (!initdb) {
    const cure = "Install it on this machine, as with `apt-get install postgresql`, or put its initdb on PATH.";
    throw new PullwrightError("environment", "The settings ask for postgres, which is not installed.", cure);
  }
  const variables = {
    DATABASE_URL: `postgresql://postgres:postgres@127.0.0.1:${port}/test`,
    JDBC_DATABASE_URL: `jdbc:postgresql://127.0.0.1:${port}/test`,
    PGHOST: "127.0.0.1",
    PGPORT: String(port),
    PGUSER: "postgres",
    PGPASSWORD: "postgres",
    PGDATABASE: "test",
  };
  const programs = dirname(initdb.path);
  return {
    command: `programs=${shellQuote(programs)} port=${port}\n${readAsset("services/postgres.sh")}`,
    port,
    isReady: `${shellQuote(`${programs}/pg_isready`)} -q -h 127.0.0.1 -p ${port} -U postgres -d test`,
    runtime: mergeRuntimes({ variables }, initdb.runtime),
  };
}

export async function findPostgres(host: Host): Promise<Program | undefined> {
  const versions = await readdir(DEBIAN_POSTGRES).catch(() => []);
  const newestFirst = versions.sort((a, b) => Number(b) - Number(a));
  const candidates = [findProgram(host, "initdb")];
  candidates.push(...newestFirst.map((version) => programAt(host, `${DEBIAN_POSTGRES}/${version}/bin/initdb`)));
  const found = (await Promise.all(candidates)).filter((program) => program !== undefined);
  // An `initdb` on PATH may be a wrapper with no server beside it.
  const complete = await Promise.all(found.map(({ path }) => programAt(host, `${dirname(path)}/pg_isready`)));
  return found.find((_, index) => complete[index]);
}

export async function redisService(host: Host, port = 6379): Promise<Service> {
  const server = await requireProgram(host, "redis-server", "Install it, as with `apt-get install redis-server`.");
  // Debian's redis-server is a link to a program that picks its job by the name that it is called with.
  const start = `exec -a redis-server ${shellQuote(server.path)}`;
  return {
    command: `${start} --bind 127.0.0.1 --port ${port} --save '' --dir "$SERVICE_FOLDER"`,
    port,
    runtime: mergeRuntimes({ variables: { REDIS_URL: `redis://127.0.0.1:${port}` } }, server.runtime),
  };
}
