import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { LIMITS } from "../../app/requests/limits.js";
import { tooMany } from "../../app/requests/refusal.js";
import { explain } from "../../domain/errors.js";
import type { ServerParts } from "../parts.js";
import type { Asking } from "./route.js";

/** Another process may be writing the store, and then nothing here is told of it. */
export const POLL_MS = 1000;
/** Proxies close a connection that stays silent. */
const HEARTBEAT_MS = 15_000;

export interface EventStream extends Pick<SSEStreamingApi, "onAbort"> {
  send(event: string, data: unknown, id?: string): Promise<void>;
  /** False once the reader has left or been signed out, or the server stops. Ask before each batch. */
  goesOn(): Promise<boolean>;
}

export type OpenStream = (call: Asking, write: (stream: EventStream) => Promise<void>) => Response;

/** Streams of server-sent events, within one limit for each caller. */
export function createStreams({ identify, stopping, log }: ServerParts): OpenStream {
  const open = new Map<string, number>();
  const count = (name: string, change: number): void => void open.set(name, (open.get(name) ?? 0) + change);

  return ({ exchange, caller }, write) => {
    if ((open.get(caller.name) ?? 0) >= LIMITS.streamsPerCaller) {
      throw tooMany(`${caller.name} has ${LIMITS.streamsPerCaller} streams open.`, 5);
    }
    exchange.header("x-accel-buffering", "no");
    return streamSSE(exchange, async (stream) => {
      const { incoming, outgoing } = exchange.env;
      // The answer to HEAD has no reader, so only the connection can say that it is over.
      if (outgoing.closed) return;
      outgoing.once("close", () => stream.abort());
      let heartbeatAt = 0;
      count(caller.name, 1);
      await write({
        send: (event, data, id) => stream.writeSSE({ event, id, data: JSON.stringify(data) }),
        onAbort: (listener) => stream.onAbort(listener),
        async goesOn() {
          if (stream.aborted || stopping.aborted) return false;
          if (Date.now() >= heartbeatAt) {
            await stream.write(":\n\n");
            heartbeatAt = Date.now() + HEARTBEAT_MS;
          }
          return (await identify(incoming.headers).catch(() => undefined)) !== undefined;
        },
      })
        .catch((error: unknown) => log(`The stream ${exchange.req.path} failed: ${explain(error)}`))
        .finally(() => count(caller.name, -1));
    });
  };
}
