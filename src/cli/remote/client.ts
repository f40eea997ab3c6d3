import { setTimeout as sleep } from "node:timers/promises";
import { fetch, type Response } from "undici";
import { z } from "zod";
import { dispatcherFor } from "../../app/compose/dispatcher.js";
import { type ErrorKind, explain, PullwrightError } from "../../domain/errors.js";
import { RemoteError } from "../../domain/remote-error.js";

/** Starting a run may include a repository's first clone. */
const ANSWER_MS = 30 * 60_000;
/** The server sends a heartbeat every 15 s. */
const SILENCE_MS = 60_000;
const ATTEMPTS = 4;
const LONGEST_WAIT_S = 60;

/** The server's kinds, as the same mistake would be reported locally. Any other is the server's own trouble. */
const LOCAL_KINDS: Readonly<Record<string, ErrorKind>> = {
  usage: "usage",
  not_found: "usage",
  conflict: "usage",
  forbidden: "usage",
  too_large: "usage",
  unauthorized: "config",
  config: "config",
  sandbox: "sandbox",
  git: "git",
};
const failure = z.object({ error: z.object({ kind: z.string(), message: z.string(), cure: z.string().nullish() }) });

export interface Client {
  /** Aborted by Ctrl-C. */
  readonly signal: AbortSignal;
  /** Gives a successful answer, or throws. */
  send(method: "GET" | "POST", path: string, body?: unknown): Promise<Response>;
  /** Only `shape` is checked, and the answer is kept whole, so that a later server's fields pass through. */
  ask<Answer>(shape: z.ZodType, method: "GET" | "POST", path: string, body?: unknown): Promise<Answer>;
}

export function createClient(server: string, variables: NodeJS.ProcessEnv, signal: AbortSignal): Client {
  const url = addressOf(server);
  const root = `${url.href.replace(/\/(?:api\/v1\/?)?$/, "")}/api/v1`;
  const headers = { "content-type": "application/json", ...authorizationOf(variables) };
  const dispatcher = dispatcherFor(url, variables, { headersTimeout: ANSWER_MS, bodyTimeout: SILENCE_MS });

  async function send(method: string, path: string, body?: unknown): Promise<Response> {
    const request = { method, headers, body: JSON.stringify(body), redirect: "manual", signal, dispatcher } as const;
    for (let attempt = 1; ; attempt++) {
      const response = await fetch(root + path, request).catch((error: unknown) => {
        throw unreachable(url, error);
      });
      if (response.ok) return response;
      const error = await errorIn(response, url);
      if (response.status !== 429 || attempt === ATTEMPTS) throw error;
      const seconds = Math.min(Number(response.headers.get("retry-after")) || 1, LONGEST_WAIT_S);
      process.stderr.write(`The server asks to wait ${seconds} s.\n`);
      await sleep(1000 * seconds, undefined, { signal });
    }
  }

  return {
    signal,
    send,
    async ask<Answer>(shape: z.ZodType, method: string, path: string, body?: unknown) {
      const answer: unknown = await (await send(method, path, body)).json().catch(() => undefined);
      if (!shape.safeParse(answer).success) throw notPullwright(url, "in a form that is not Pullwright's");
      return answer as Answer;
    },
  };
}

function addressOf(server: string): URL {
  const url = /^https?:\/\//i.test(server) && URL.canParse(server) ? new URL(server) : undefined;
  if (url && !url.username && !url.password && !url.search && !url.hash) return url;
  throw new PullwrightError(
    "usage",
    "The server's address is not valid.",
    "Give --server or PULLWRIGHT_SERVER an http or https address with no login. The token goes in PULLWRIGHT_TOKEN.",
  );
}

function authorizationOf({ PULLWRIGHT_TOKEN = "" }: NodeJS.ProcessEnv): { authorization?: string } {
  const token = PULLWRIGHT_TOKEN.trim();
  if (/^[!-~]*$/.test(token)) return token ? { authorization: `Bearer ${token}` } : {};
  throw new PullwrightError(
    "config",
    "PULLWRIGHT_TOKEN holds a space or an unusual character.",
    "Copy the token anew.",
  );
}

async function errorIn(response: Response, url: URL): Promise<PullwrightError> {
  const { data } = failure.safeParse(await response.json().catch(() => undefined));
  const passing = response.status >= 500 || response.status === 429;
  if (!data && !passing) return notPullwright(url, `with status ${response.status}`);
  const { kind = "", message = `${url.origin} answered with status ${response.status}.`, cure } = data?.error ?? {};
  const local = Object.hasOwn(LOCAL_KINDS, kind) ? LOCAL_KINDS[kind] : undefined;
  if (local) return new PullwrightError(local, message, cure ?? undefined);
  return new RemoteError(passing ? "unavailable" : "rejected", message, cure ?? undefined);
}

const notPullwright = (url: URL, how: string): PullwrightError =>
  new PullwrightError("config", `${url.origin} answered ${how}.`, "Give the address of a `pullwright serve`.");

function unreachable(url: URL, error: unknown): RemoteError {
  const cause = explain(error instanceof Error ? (error.cause ?? error) : error) || "no connection";
  return new RemoteError(
    "unavailable",
    `${url.origin} did not answer: ${cause}`,
    "Check that `pullwright serve` is up.",
  );
}
