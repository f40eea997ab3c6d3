import { z } from "zod";
import type { Caller } from "../../app/requests/access.js";
import { isAtRest } from "../../app/runs/watch-run.js";
import type { ServerParts } from "../parts.js";
import { healthFor } from "./health.js";
import { namedRun } from "./read-routes.js";
import { checked, type DefineRoute, type Route } from "./route.js";
import { type EventStream, type OpenStream, POLL_MS } from "./streams.js";

/** A slow reader loses announcements beyond these, but never an entry. */
const MOST_ANNOUNCEMENTS = 100;

const position = z.coerce.number().int().min(0);
const query = z.strictObject({
  after: position.default(0).describe("The last entry already seen. A Last-Event-ID header overrides it."),
});
const event = z.discriminatedUnion("event", [
  z.object({
    event: z.literal("entry"),
    id: z.string().describe("The entry's seq."),
    data: z.looseObject({ type: z.string(), seq: z.int(), at: z.int() }).describe("An entry of the run's journal."),
  }),
  z.object({ event: z.literal("announcement"), data: z.object({ text: z.string() }) }),
  z.object({ event: z.literal("rest"), data: z.object({ runId: z.string() }) }),
]);

export function eventsRoute(parts: ServerParts, route: DefineRoute, openStream: OpenStream): Route {
  return route(
    {
      name: "followRun",
      method: "GET",
      path: "/runs/:id/events",
      summary: "Follow a run until it rests, as server-sent events",
      role: "viewer",
      query,
      returns: event,
      answersWith: "events",
    },
    async (call) => {
      const run = await namedRun(parts.services, call);
      const after = checked(position, call.exchange.req.header("last-event-id") ?? call.query.after, "Last-Event-ID");
      return openStream(call, (stream) => follow(parts, call.caller, run.id, after, stream));
    },
  );
}

async function follow(parts: ServerParts, caller: Caller, runId: string, after: number, stream: EventStream) {
  const { services } = parts;
  const { send } = stream;
  const news = watchNews(parts, runId, stream);
  let seen = after;
  let queueNoticeAt = Date.now() + POLL_MS;
  try {
    while (await stream.goesOn()) {
      // Asked before the journal is read, so that no entry can fall between the two.
      const rests = await isAtRest(services, runId);
      for (const entry of await services.store.journals.read(runId, seen)) {
        await send("entry", entry, String(entry.seq));
        seen = entry.seq;
      }
      for (const text of news.takeAnnouncements()) await send("announcement", { text: services.redactor.text(text) });
      if (rests) return await send("rest", { runId });
      if (seen === 0 && Date.now() >= queueNoticeAt) {
        await send("announcement", { text: await queueNotice(parts, caller) });
        queueNoticeAt = Number.POSITIVE_INFINITY;
      }
      await news.next();
    }
  } finally {
    news.close();
  }
}

async function queueNotice(parts: ServerParts, caller: Caller): Promise<string> {
  const { queued, running, paused } = await healthFor(parts, caller);
  return [`In the queue: ${running} running, ${queued} waiting.`, ...paused.map(({ reason }) => reason)].join(" ");
}

function watchNews({ feed, stopping }: ServerParts, runId: string, stream: EventStream) {
  const announcements: string[] = [];
  let missed = false;
  let wake: (() => void) | undefined;
  const notify = (): void => {
    missed = true;
    wake?.();
  };
  const unlisten = feed.listen(runId, (text) => {
    if (text !== undefined && announcements.length < MOST_ANNOUNCEMENTS) announcements.push(text);
    notify();
  });
  const poll = setInterval(notify, POLL_MS);
  stopping.addEventListener("abort", notify);
  stream.onAbort(notify);

  return {
    takeAnnouncements: () => announcements.splice(0),
    /** Waits until something may have happened since the last call. */
    async next(): Promise<void> {
      if (!missed) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
      missed = false;
    },
    close(): void {
      unlisten();
      clearInterval(poll);
      stopping.removeEventListener("abort", notify);
    },
  };
}
