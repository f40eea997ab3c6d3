import { Agent, type Dispatcher, fetch, type Headers, ProxyAgent, type Response } from "undici";
import { proxyFor } from "../config/proxy.js";
import { RemoteError } from "../domain/remote-error.js";

const DEADLINE_MS = 60_000;
const MAX_BODY_BYTES = 32 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

type Fields = Readonly<Record<string, string | undefined>>;

interface Outgoing {
  readonly url: URL;
  readonly method?: string;
  readonly json?: unknown;
  /** A body that is not JSON. */
  readonly bytes?: Uint8Array;
  readonly headers?: Readonly<Record<string, string>>;
  /** Headers that go to `url`'s origin only. */
  readonly credentials?: Readonly<Record<string, string>>;
  readonly accept?: readonly number[];
  readonly tailBytes?: number;
  readonly headBytes?: number;
  readonly maxBytes?: number;
}

export type Transport = (request: Outgoing) => Promise<{ status: number; headers: Headers; body: Buffer }>;

/** One request and its answer, bounded in time and size. */
export function createTransport(variables: Fields): Transport {
  const dispatchers = new Map<string | undefined, Dispatcher>();
  const dispatcherFor = (url: URL): Dispatcher => {
    const proxy = proxyFor(url.href, variables);
    const dispatcher = dispatchers.get(proxy) ?? (proxy ? new ProxyAgent(proxy) : new Agent());
    dispatchers.set(proxy, dispatcher);
    return dispatcher;
  };
  return async (request) => {
    const response = await follow(request, dispatcherFor);
    return { status: response.status, headers: response.headers, body: await readBody(response, request) };
  };
}

/**
 * Fetch would carry a header such as PRIVATE-TOKEN to any host that a redirect names, and would turn a redirected
 * write into a read that looks like success. So only a GET is followed, and by hand.
 */
async function follow(request: Outgoing, dispatcherFor: (url: URL) => Dispatcher): Promise<Response> {
  const { method = "GET", json } = request;
  const signal = AbortSignal.timeout(DEADLINE_MS);
  const body = json === undefined ? undefined : JSON.stringify(json);
  let { url, credentials } = request;
  for (let redirects = 0; ; redirects++) {
    const headers = {
      "user-agent": "pullwright",
      ...(body && { "content-type": "application/json" }),
      ...credentials,
      ...request.headers,
    };
    const response = await fetch(url, {
      method,
      headers,
      body: body ?? request.bytes,
      redirect: "manual",
      signal,
      dispatcher: dispatcherFor(url),
    });
    const isRedirect = REDIRECTS.includes(response.status) && !request.accept?.includes(response.status);
    const location = response.headers.get("location");
    if (!isRedirect || !location || method !== "GET" || redirects === MAX_REDIRECTS) return response;
    await response.body?.cancel();
    url = new URL(location, url);
    if (url.origin !== request.url.origin) credentials = undefined;
  }
}

async function readBody({ body }: Response, request: Outgoing): Promise<Buffer> {
  const { url, headBytes, tailBytes, maxBytes = MAX_BODY_BYTES } = request;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (headBytes && size >= headBytes) break;
    while (tailBytes && size - (chunks[0]?.length ?? 0) >= tailBytes) size -= chunks.shift()?.length ?? 0;
    if (size > maxBytes) {
      throw new RemoteError("rejected", `The answer from ${url.origin}${url.pathname} is over ${maxBytes >> 20} MB.`);
    }
  }
  return Buffer.concat(chunks).subarray(tailBytes ? -tailBytes : 0, headBytes);
}
