import { setTimeout as sleep } from "node:timers/promises";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { PullwrightError } from "../../domain/errors.js";
import type { JournalEntry } from "../../domain/journal.js";
import { RemoteError } from "../../domain/remote-error.js";
import type { RunWatcher } from "../run-progress.js";
import type { Client } from "./client.js";

const RECONNECT_MS = 1000;
/** Enough for a server to restart. */
const PATIENCE_MS = 120_000;

/** Reports a run's events from `after` until it rests. A lost connection loses and repeats no entry. */
export async function followEvents(client: Client, runId: string, after: number, observer: RunWatcher): Promise<void> {
  let seen = after;
  let heardAt = Date.now();
  let told = false;
  for (;;) {
    try {
      for await (const { event, data } of eventsAt(client, `/runs/${runId}/events?after=${seen}`)) {
        heardAt = Date.now();
        told = false;
        if (event === "rest") return;
        if (event === "announcement") observer.onAnnouncement(runId, String(JSON.parse(data).text));
        if (event !== "entry") continue;
        const entry = JSON.parse(data) as JournalEntry;
        seen = entry.seq;
        observer.onEntry(runId, entry);
      }
    } catch (error) {
      client.signal.throwIfAborted();
      if (!(error instanceof RemoteError && error.isPassing)) throw error;
    }
    if (Date.now() - heardAt > PATIENCE_MS) {
      const cure = `Run ${runId} is kept there. Follow it again with \`pullwright runs resume ${runId}\`.`;
      throw new PullwrightError("remote", "The server has stopped answering.", cure);
    }
    if (!told) observer.onAnnouncement(runId, "Lost the server; trying again");
    told = true;
    await sleep(RECONNECT_MS, undefined, { signal: client.signal });
  }
}

/** Ends when the connection does, for whatever reason. A heartbeat is an event with no name. */
async function* eventsAt(client: Client, path: string): AsyncGenerator<EventSourceMessage> {
  const { body } = await client.send("GET", path);
  const arrived: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => arrived.push(event), onComment: () => arrived.push({ data: "" }) });
  const decoder = new TextDecoder();
  try {
    for await (const chunk of body ?? []) {
      parser.feed(decoder.decode(chunk, { stream: true }));
      yield* arrived.splice(0);
    }
  } catch {
    client.signal.throwIfAborted();
  }
}
