import { type FetchLike, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { type Dispatcher, fetch, type RequestInit } from "undici";
import type { ToolServerSettings } from "../config/tool-server-settings.js";
import { PullwrightError } from "../domain/errors.js";
import type { Host } from "../ports/host.js";

const LARGEST_ANSWER = 10 * 2 ** 20;

export interface ServerSpec {
  readonly name: string;
  readonly settings: ToolServerSettings;
  readonly variables: Host["variables"];
  /** Where a command starts. Never a repository, whose files could decide what `npx` and its like run. */
  readonly folder: string;
  /** The way to `url`. */
  readonly dispatcher?: Dispatcher;
  /** For a failure's text before it is cut, since half a secret is no longer recognised. */
  redact(text: string): string;
}

/** A command gets PATH, HOME and a few like them from the SDK, and of the secrets only those that are named. */
export function transportFor(spec: ServerSpec, onStderr: (text: string) => void): Transport {
  const { url, tokenVariable, command: [command = "", ...args] = [], variables } = spec.settings;
  if (url) {
    const headers = tokenVariable ? { authorization: `Bearer ${secretOf(spec, tokenVariable)}` } : undefined;
    return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers }, fetch: boundedFetch(spec) });
  }
  const env = Object.fromEntries(variables.map((name) => [name, secretOf(spec, name)]));
  const options = { cwd: spec.folder, stderr: "pipe", maxBufferSize: LARGEST_ANSWER } as const;
  const transport = new StdioClientTransport({ command, args, env, ...options });
  transport.stderr?.on("data", (chunk) => onStderr(String(chunk)));
  // After a failed handshake the SDK starts to end the program and does not wait. Ours must, or it is left running.
  const close = transport.close.bind(transport);
  const closings: Promise<void>[] = [];
  transport.close = async () => {
    closings.push(close());
    await Promise.all(closings);
  };
  return transport;
}

function secretOf({ name, variables }: ServerSpec, variable: string): string {
  const value = variables[variable]?.trim();
  if (value) return value;
  const cure = "Set it in the environment that Pullwright runs in.";
  throw new PullwrightError("config", `${variable}, which mcpServers.${name} names, is not set.`, cure);
}

function boundedFetch({ dispatcher }: ServerSpec): FetchLike {
  return async (url, init) => {
    const answer = await fetch(url, { ...(init as RequestInit), dispatcher });
    let size = 0;
    const bound = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, next) {
        size += chunk.length;
        if (size > LARGEST_ANSWER) throw new Error(`Its answer is larger than ${LARGEST_ANSWER / 2 ** 20} MB.`);
        next.enqueue(chunk);
      },
    });
    const body = (answer.body as ReadableStream<Uint8Array> | null)?.pipeThrough(bound);
    return new Response(body, { status: answer.status, statusText: answer.statusText, headers: [...answer.headers] });
  };
}
