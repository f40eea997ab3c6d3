import { setTimeout as sleep } from "node:timers/promises";
import type { Headers } from "undici";
import { z } from "zod";
import { explain } from "../domain/errors.js";
import { RemoteError, type RemoteFailure } from "../domain/remote-error.js";
import { oneLine } from "../domain/text.js";
import { createTransport, type Transport } from "./transport.js";

const ATTEMPTS = 3;
/** A longer wait is the caller's to take, with no process held. */
const LONGEST_WAIT_MS = 5000;

export interface HttpRequest {
  readonly method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** Below the base URL, or a whole URL of the same origin, such as a next page. */
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly json?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
  /** Statuses besides 2xx that the caller handles itself. */
  readonly accept?: readonly number[];
  /** A POST that only reads, such as a GraphQL query, may be repeated like a GET. */
  readonly reads?: boolean;
  /** Keep only this much of the body's end, as for a log. */
  readonly tailBytes?: number;
  /** Stop reading after this much of the body, as for a file of unknown size. */
  readonly headBytes?: number;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: Headers;
  readonly body: Buffer;
  /** The body as JSON of this shape, or a `rejected` error. */
  as<Schema extends z.ZodType>(schema: Schema): z.output<Schema>;
}

export interface HttpService {
  /** For messages, such as "GitHub". */
  readonly name: string;
  readonly baseUrl: string;
  readonly variables: Readonly<Record<string, string | undefined>>;
  /** `renew` is set for the one repeat after a 401. Undefined then means that there is nothing to renew. */
  headers(renew: boolean): Promise<Readonly<Record<string, string>> | undefined>;
  /** For a service that limits rates by other means than 429 and Retry-After: when to come back. */
  limitedUntil?(response: HttpResponse): number | undefined;
  /** What to do when the credentials are refused. */
  readonly accessCure: string;
}

export type HttpClient = (request: HttpRequest) => Promise<HttpResponse>;

/** Repeats reads, and requests that the service plainly turned away. A write whose fate is unknown is never repeated. */
export function createHttpClient(service: HttpService): HttpClient {
  const transport = createTransport(service.variables);

  async function once(request: HttpRequest): Promise<HttpResponse> {
    let response = await exchange(service, transport, request, await service.headers(false));
    const renewed = response.status === 401 ? await service.headers(true) : undefined;
    if (renewed) response = await exchange(service, transport, request, renewed);
    const limitedUntil =
      service.limitedUntil?.(response) ?? (response.status === 429 ? retryAfter(response) : undefined);
    if (limitedUntil === undefined && (response.status < 300 || request.accept?.includes(response.status)))
      return response;
    const failure = limitedUntil === undefined ? failureOf(response.status) : "rate_limited";
    const said = oneLine(response.body.toString("utf8", 0, 2000), 300);
    const message = `${service.name} answered ${response.status} to ${describe(request)}: ${said}`;
    const cures: Partial<Record<RemoteFailure, string>> = {
      unauthorized: service.accessCure,
      unavailable: `Check that ${new URL(service.baseUrl).origin} is up.`,
    };
    throw new RemoteError(failure, message, cures[failure], limitedUntil);
  }

  return async (request) => {
    for (let attempt = 1; ; attempt++) {
      try {
        return await once(request);
      } catch (error) {
        if (!(error instanceof RemoteError) || !error.isPassing || attempt === ATTEMPTS) throw error;
        const wait = error.retryAt === undefined ? 200 * attempt : error.retryAt - Date.now();
        if (wait > LONGEST_WAIT_MS || (error.failure === "unavailable" && !isRead(request))) throw error;
        await sleep(Math.max(0, wait));
      }
    }
  };
}

const isRead = ({ method = "GET", reads = false }: HttpRequest): boolean => method === "GET" || reads;
const describe = ({ method = "GET", path }: HttpRequest): string => `${method} ${path.replace(/\?.*/, "")}`;

function failureOf(status: number): RemoteFailure {
  if (status === 401 || status === 403) return "unauthorized";
  if (status === 404 || status === 410) return "not_found";
  return status >= 500 || status === 408 ? "unavailable" : "rejected";
}

/** When a Retry-After header says to come back, else in a minute. */
export function retryAfter({ headers }: HttpResponse): number {
  const value = headers.get("retry-after") ?? "60";
  return /^[\d.]+$/.test(value) ? Date.now() + 1000 * Number(value) : Date.parse(value) || Date.now() + 60_000;
}

function urlOf({ baseUrl, name }: HttpService, { path, query = {} }: HttpRequest): URL {
  const url = new URL(/^https?:/.test(path) ? path : baseUrl.replace(/\/$/, "") + path);
  if (url.origin !== new URL(baseUrl).origin) {
    throw new RemoteError("rejected", `${name} pointed to ${url.origin}, where its credentials must not go.`);
  }
  for (const [key, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(key, String(value));
  return url;
}

async function exchange(
  service: HttpService,
  transport: Transport,
  request: HttpRequest,
  credentials: Readonly<Record<string, string>> | undefined,
): Promise<HttpResponse> {
  const url = urlOf(service, request);
  try {
    const answer = await transport({ ...request, url, credentials });
    return { ...answer, as: (schema) => parse(service, request, answer.body, schema) };
  } catch (error) {
    if (error instanceof RemoteError) throw error;
    const cause = explain(error instanceof Error ? (error.cause ?? error) : error);
    throw new RemoteError(
      "unavailable",
      `${service.name} did not answer ${describe(request)}: ${cause}`,
      `Check that ${url.origin} is up.`,
    );
  }
}

function parse<Schema extends z.ZodType>(
  { name }: HttpService,
  request: HttpRequest,
  body: Buffer,
  schema: Schema,
): z.output<Schema> {
  try {
    return schema.parse(JSON.parse(body.toString()));
  } catch (error) {
    const problem = oneLine(error instanceof z.ZodError ? z.prettifyError(error) : "it is not JSON", 300);
    throw new RemoteError(
      "rejected",
      `${name}'s answer to ${describe(request)} is not as expected: ${problem}`,
      "Check its url and kind in the settings.",
    );
  }
}
