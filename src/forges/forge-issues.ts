import { extname } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import type { ForgeSettings } from "../config/connection-settings.js";
import { RemoteError } from "../domain/remote-error.js";
import type { TicketProgress, Trigger } from "../ports/tracker.js";

const MEDIA_TYPES: Readonly<Record<string, string>> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
  ".txt": "text/plain",
  ".log": "text/plain",
  ".diff": "text/plain",
  ".patch": "text/plain",
  ".md": "text/markdown",
  ".csv": "text/csv",
  ".json": "application/json",
};

export function splitIssueId(id: string): { path: string; number: number } {
  const [, path, number] = /^([^#\s]+)#(\d{1,15})$/.exec(id) ?? [];
  if (!path) throw new RemoteError("not_found", `${id} names no issue.`, "Write it as acme/shop#12.");
  return { path, number: Number(number) };
}

/** The latest of the givings that still stand. Of two in the same instant, the later in the list wins. */
export function latestTrigger(triggers: readonly (Trigger | undefined)[]): Trigger | undefined {
  return triggers
    .filter((trigger) => trigger !== undefined)
    .sort((a, b) => a.at - b.at)
    .at(-1);
}

/** Where issues have no status, labels stand in: the one for `progress`, and those that it replaces. */
export function statusLabels(
  { started, inReview, done }: ForgeSettings["statuses"],
  progress: TicketProgress,
): { add: string; remove: string[] } | undefined {
  const add = { started, in_review: inReview, done }[progress];
  return add
    ? { add, remove: [started, inReview, done].flatMap((name) => (name && name !== add ? [name] : [])) }
    : undefined;
}

export const mediaTypeOf = (name: string): string =>
  MEDIA_TYPES[extname(name).toLowerCase()] ?? "application/octet-stream";

/** The last step of a URL's path, as its uploader named it. */
export const fileNameIn = (path: string): string => unescapeUrl(path.slice(path.lastIndexOf("/") + 1));

/** One deleted repository must not hide the tickets of all the others. */
export async function listEach<Ticket>(
  places: Iterable<string>,
  list: (place: string) => Promise<readonly Ticket[]>,
  onRefusal?: (error: Error) => void,
): Promise<Ticket[]> {
  const tickets: Ticket[] = [];
  for (const place of places) {
    try {
      tickets.push(...(await list(place)));
    } catch (error) {
      // An outage or a bad token would meet every other too.
      if (!onRefusal || !(error instanceof RemoteError) || error.isPassing || error.failure === "unauthorized")
        throw error;
      onRefusal(error);
    }
  }
  return tickets;
}
