import { isErrorOfKind } from "../../domain/errors.js";
import { RemoteError } from "../../domain/remote-error.js";
import type { ReviewBriefing } from "../../domain/review.js";
import type { Run } from "../../domain/run.js";
import { clipMiddle, oneLine } from "../../domain/text.js";
import { visibleMarkdown } from "../../domain/visible-markdown.js";
import type { TrackedTicket, Tracker } from "../../ports/tracker.js";
import type { Services } from "../services.js";

const MOST_READ = 3;
const MOST_REFERENCES = 50;
const LONGEST_TICKET = 8000;
const REFERENCE =
  /https?:\/\/[^\s<>()[\]]*[^\s<>()[\].,]|(?<![\w/&.-])(?:[\w.-]{1,100}(?:\/[\w.-]{1,100}){1,9})?#\d{1,9}\b|\b[A-Z][A-Z0-9_]{1,20}-\d{1,9}\b/g;
const CLOSING = /(?:clos|fix|resolv|implement|ticket)\w*:?\s*\[?$/i;

/**
 * The first ticket that a pull request names, those that it closes before the others. A review may quote it, so an
 * author cannot name one of another repository, and an untrusted one only an issue of this one.
 */
export async function linkedTicket(services: Services, run: Run): Promise<ReviewBriefing["ticket"]> {
  let reads = 0;
  for (const reference of referencesIn(`${run.ticket.title}\n${run.ticket.body}`)) {
    try {
      const found = await locate(services, run, reference);
      if (!found) continue;
      if (++reads > MOST_READ) return undefined;
      const ticket = await found.tracker.read(found.id);
      if (belongs(ticket, run)) return briefOf(ticket);
    } catch (error) {
      // A reference may be to a pull request, or to nothing. An outage is waited out.
      if ((error instanceof RemoteError && error.isPassing) || !isErrorOfKind(error, "remote", "config")) throw error;
    }
  }
  return undefined;
}

export function referencesIn(text: string): string[] {
  const matches = [...text.matchAll(REFERENCE)].slice(0, MOST_REFERENCES);
  const closing = matches.filter(({ index }) => CLOSING.test(text.slice(Math.max(0, index - 20), index)));
  return [...new Set([...closing, ...matches].map(([reference]) => reference))];
}

async function locate({ connections }: Services, { request }: Run, reference: string) {
  const { forge: place, review } = request;
  if (!place) return undefined;
  const forge = await connections.forge(place.name);
  const [, path, number] = /^([^:]*)#(\d+)$/.exec(reference) ?? [];
  const own = (id: string | undefined): { tracker: Tracker; id: string } | undefined =>
    id === undefined ? undefined : { tracker: forge.issues, id };
  if (number) {
    const isHere = !path || path.toLowerCase() === place.path.toLowerCase();
    return own(isHere ? forge.repository(place.path).ticketId(Number(number)) : undefined);
  }
  return review?.trust === "trusted" ? connections.locateTicket(reference) : own(forge.issues.locate(reference));
}

function belongs({ repository, confidential }: TrackedTicket, { request: { forge, review } }: Run): boolean {
  if (confidential) return false;
  if (!repository) return review?.trust === "trusted";
  return repository.forge === forge?.name && repository.path.toLowerCase() === forge.path.toLowerCase();
}

function briefOf({ id, title, body, acceptanceCriteria }: TrackedTicket): ReviewBriefing["ticket"] {
  const text = [body, ...acceptanceCriteria.map((criterion) => `- ${criterion}`)].join("\n");
  return {
    reference: id,
    title: oneLine(visibleMarkdown(title), 300).toWellFormed(),
    body: clipMiddle(visibleMarkdown(text), LONGEST_TICKET).toWellFormed(),
  };
}
