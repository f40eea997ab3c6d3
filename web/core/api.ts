import { createParser } from "eventsource-parser";
import { saved } from "./saved.js";

export const API = "/api/v1";
/** Sent on the window when the server no longer knows who is asking. */
export const SIGNED_OUT = "signed-out";

export class ApiError extends Error {
  constructor(
    /** 0 if there was no answer. */
    readonly status: number,
    message: string,
    readonly cure?: string,
  ) {
    super(message);
  }
}

export const asApiError = (error: unknown): ApiError =>
  error instanceof ApiError
    ? error
    : new ApiError(0, "The server cannot be reached.", "Check that it is still running.");

/** Kept for this tab only. */
export const token = saved("sessionStorage", "token");

type Query = Readonly<Record<string, string | number | undefined | null>>;

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => ((value ?? "") === "" ? [] : [[name, String(value)]]));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given)}`;
}

async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const bearer = token.get();
  const headers = {
    ...(bearer && { authorization: `Bearer ${bearer}` }),
    ...(init.body && { "content-type": "application/json" }),
  };
  const response = await fetch(API + path, { ...init, headers });
  if (response.ok) return response;
  if (response.status === 401) {
    token.set(undefined);
    dispatchEvent(new Event(SIGNED_OUT));
  }
  const { error } = (await response.json().catch(() => ({}))) as { error?: { message: string; cure: string | null } };
  throw new ApiError(
    response.status,
    error?.message ?? `The server answered ${response.status}.`,
    error?.cure ?? undefined,
  );
}

export const get = async <Answer>(path: string, signal?: AbortSignal): Promise<Answer> =>
  (await request(path, { signal })).json();

export const post = async <Answer>(path: string, body?: object): Promise<Answer> =>
  (await request(path, { method: "POST", body: body && JSON.stringify(body) })).json();

/** A plain link could not carry a token. */
export async function download(path: string, name: string): Promise<void> {
  const href = URL.createObjectURL(await (await request(path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Resolves when the server ends the stream. */
export async function listen(path: string, signal: AbortSignal, onEvent: (name: string, data: unknown) => void) {
  const reader = (await request(path, { signal })).body?.pipeThrough(new TextDecoderStream()).getReader();
  const parser = createParser({ onEvent: ({ event = "", data }) => onEvent(event, JSON.parse(data)) });
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) parser.feed(read.value);
}
