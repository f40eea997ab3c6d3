import type { IncomingMessage } from "node:http";
import { LIMITS } from "./limits.js";
import { Refusal, tooMany } from "./refusal.js";

export type BodyReader = (request: IncomingMessage, maxBytes: number) => Promise<Buffer>;

/** Reads bodies byte for byte, within a limit on each and one on all that are arriving at once. */
export function createBodyReader(sharedBytes: number = LIMITS.sharedBytes): BodyReader {
  let shared = 0;

  return async (request, maxBytes) => {
    if (Number(request.headers["content-length"]) > maxBytes) throw tooLarge(maxBytes);
    const chunks: Buffer[] = [];
    let size = 0;
    let share = 0;
    try {
      // The connection must outlive a refusal, in order to carry it.
      for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
        size += chunk.length;
        if (size > maxBytes) throw tooLarge(maxBytes);
        if (size > LIMITS.unsharedBytes) {
          share += chunk.length;
          shared += chunk.length;
          if (shared > sharedBytes) throw tooMany("Too many large bodies are arriving at once.", 5);
        }
        chunks.push(chunk);
      }
      return Buffer.concat(chunks, size);
    } catch (error) {
      throw error instanceof Refusal ? error : new Refusal("usage", "The body was cut off.", "Send it again.");
    } finally {
      shared -= share;
    }
  };
}

const tooLarge = (maxBytes: number): Refusal =>
  new Refusal("too_large", `The body is larger than ${maxBytes / 2 ** 20} MB.`, "Send a smaller one.");
