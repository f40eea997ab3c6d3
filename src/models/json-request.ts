import type { z } from "zod";

/** A request to a path of one server, with its key. */
export type Send = (path: string, init?: RequestInit) => Promise<Response>;

/** In the shape of the AI SDK's errors, so that `classify` reads both. */
export class HttpRefusal extends Error {
  constructor(
    readonly statusCode: number,
    readonly responseBody: string,
  ) {
    super(`HTTP ${statusCode}`);
  }
}

export function senderTo(url: string, fetch: typeof globalThis.fetch, headers: object, signal: AbortSignal): Send {
  return async (path, init) => {
    const response = await fetch(url + path, { ...init, signal, headers: { ...headers, ...init?.headers } });
    if (!response.ok) throw new HttpRefusal(response.status, await response.text());
    return response;
  };
}

/** A POST if there is a body, and otherwise a GET. */
export async function sendJson<Reply>(send: Send, path: string, schema: z.ZodType<Reply>, body?: object) {
  const init = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  return schema.parse(await (await send(path, init)).json());
}
