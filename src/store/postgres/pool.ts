import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { errorCode, PullwrightError } from "../../domain/errors.js";

export interface PostgresOptions {
  readonly url: string;
  /** In place of any that the URL holds. */
  readonly password?: string;
  readonly connections?: number;
  /** The longest that a call waits for a server that was there before, and is now away. */
  readonly patienceMs?: number;
}

/** Half a lease, so that a restart of the database costs no run its holder. */
const PATIENCE_MS = 30_000;
const CONNECT_TIMEOUT_MS = 10_000;
const RETRY_MS = 250;
/** Starting or stopping, too many connections, or a broken one. */
const PASSING_STATE = /^(57P0[1235]|53300|08)/;
/** A server that is down, or a name that is between two servers. */
const PASSING_SOCKET = /^(ECONN|EPIPE|ETIMEDOUT|EHOST|ENET|ENOTFOUND|EAI_AGAIN|ENOENT)/;

const WRONG_PASSWORD = "28P01";

const CURES: Readonly<Record<string, string>> = {
  [WRONG_PASSWORD]:
    "Check the password: in PULLWRIGHT_POSTGRES_URL, or in the variable of fleet.postgres.passwordVariable.",
  "3D000": "Create the database first, as with `createdb`. Pullwright creates its own tables.",
};

export class Pool {
  /** For messages: without the login. */
  readonly where: string;
  private readonly clients: pg.Pool;
  private readonly patienceMs: number;
  private wasReached = false;
  private isClosed = false;
  private recovery: Promise<void> | undefined;

  constructor({ url, password, connections, patienceMs = PATIENCE_MS }: PostgresOptions) {
    const address = new URL(url);
    if (password) address.searchParams.set("password", password);
    this.where = `${address.host || (address.searchParams.get("host") ?? "localhost")}${address.pathname}`;
    this.patienceMs = patienceMs;
    const types = new pg.TypeOverrides();
    // Times, counts and their sums all fit a double.
    for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);
    this.clients = new pg.Pool({
      connectionString: address.href,
      fallback_application_name: "pullwright",
      max: connections,
      types,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      idleTimeoutMillis: 60_000,
      allowExitOnIdle: true,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
    });
    // Unheard, either event would end the process. The pool drops the client, and a statement reports its own failure.
    this.clients.on("error", () => {});
    this.clients.on("connect", (client) => client.on("error", () => {}));
  }

  /** A first connection fails at once: a wrong address is likelier than a restart. */
  async take(): Promise<pg.PoolClient> {
    for (const deadline = Date.now() + this.patienceMs; ; ) {
      await this.recovery;
      try {
        const client = await this.clients.connect();
        this.wasReached = true;
        return client;
      } catch (error) {
        if (!this.wasReached || !this.mayWait(error, deadline)) throw this.refusal(error);
        this.recovery ??= this.recover(deadline).finally(() => {
          this.recovery = undefined;
        });
      }
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.clients.end();
  }

  /** Calls pile up during an outage, so one asks for all. It ends when the server is back, or by `deadline`. */
  private async recover(deadline: number): Promise<void> {
    for (;;) {
      await sleep(RETRY_MS);
      try {
        return (await this.clients.connect()).release();
      } catch (error) {
        if (!this.mayWait(error, deadline)) throw this.refusal(error);
      }
    }
  }

  private mayWait(error: unknown, deadline: number): boolean {
    return isPassing(error) && !this.isClosed && Date.now() < deadline;
  }

  private refusal(cause: unknown): PullwrightError {
    const code = errorCode(cause) ?? "";
    const said = (cause instanceof Error && cause.message) || code;
    const lacksPassword = said.includes("client password must be");
    const reason = lacksPassword ? "it asks for a password, and none is set" : said;
    if (isPassing(cause)) {
      const cure = "Check that it runs, and that fleet.postgres.url or PULLWRIGHT_POSTGRES_URL names it.";
      const message = `PostgreSQL at ${this.where} cannot be reached: ${reason}.`;
      return new PullwrightError("store_unavailable", message, cure, { cause });
    }
    const cure =
      CURES[lacksPassword ? WRONG_PASSWORD : code] ?? "Check the URL's user, database, sslmode and sslrootcert.";
    return new PullwrightError("config", `PostgreSQL at ${this.where} cannot be used: ${reason}.`, cure, { cause });
  }
}

/** Whether waiting may be all that it takes. The client's own errors have no code. */
export function isPassing(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return PASSING_STATE.test(error.code ?? "");
  const isClientError = error instanceof Error && /terminated|timeout|not queryable/i.test(error.message);
  return isClientError || PASSING_SOCKET.test(errorCode(error) ?? "");
}
