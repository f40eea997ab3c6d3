import { isErrorOfKind } from "../../domain/errors.js";
import type { FixTask } from "../../domain/evaluation.js";
import { RemoteError } from "../../domain/remote-error.js";
import type { RunRequest } from "../../domain/run.js";
import { head } from "../../domain/text.js";
import type { Ticket } from "../../domain/ticket.js";
import { visibleMarkdown } from "../../domain/visible-markdown.js";
import { proseOf } from "../../evaluation/mining/candidates.js";
import type { TrackedTicket } from "../../ports/tracker.js";
import { referencesIn } from "../reviews/linked-ticket.js";
import type { Services } from "../services.js";
import { ticketOfText } from "./task-file.js";

const MOST_LOOK_UPS = 6;
const LONGEST_TEXT = 60_000;

type Home = RunRequest["forge"];

export function ticketOfMessage(message: string): Ticket | undefined {
  const body = head(proseOf(message), LONGEST_TEXT);
  return visibleMarkdown(body).trim() === "" ? undefined : ticketOfText({ body }, "A commit's message");
}

/**
 * The ticket that a commit names, or that its pull request names; else the message itself. Comments are left out,
 * since they may tell of the fix.
 */
export async function minedTicket(
  services: Services,
  home: Home,
  message: string,
): Promise<Pick<FixTask, "ticket" | "ticketFrom"> | undefined> {
  const references = new Set(referencesIn(message));
  let lookUps = 0;
  // A set's iteration takes in what is added meanwhile.
  for (const reference of references) {
    if (lookUps >= MOST_LOOK_UPS) break;
    const number = ownNumber(reference, home);
    const found = await locate(services, home, reference, number);
    if (!found) continue;
    lookUps++;
    const description = await unlessRefused(() => descriptionOf(services, home, number, message));
    for (const inner of referencesIn(description ?? "")) references.add(inner);
    const tracked = description === undefined ? await unlessRefused(() => found.tracker.read(found.id)) : undefined;
    if (tracked && belongs(tracked, home)) {
      const { id, title, body, acceptanceCriteria } = tracked;
      const ticket = ticketOfText({ title, body: head(body, LONGEST_TEXT), acceptanceCriteria }, `Ticket ${id}`);
      return { ticket: { ...ticket, reference: id }, ticketFrom: "tracker" };
    }
  }
  const ticket = ticketOfMessage(message);
  return ticket && { ticket, ticketFrom: "commit_message" };
}

function ownNumber(reference: string, home: Home): number | undefined {
  const [, path, number] = /^([^:]*)#(\d+)$/.exec(reference) ?? [];
  return home && number && (!path || path.toLowerCase() === home.path.toLowerCase()) ? Number(number) : undefined;
}

async function locate({ connections }: Services, home: Home, reference: string, number: number | undefined) {
  if (!home || number === undefined) return connections.locateTicket(reference);
  const forge = await connections.forge(home.name);
  return { tracker: forge.issues, id: forge.repository(home.path).ticketId(number) };
}

/** Where issues and pull requests are numbered apart, a number can be both. Only a forge's own wording makes it a pull request. */
async function descriptionOf({ connections }: Services, home: Home, number: number | undefined, message: string) {
  if (!home || number === undefined || !new RegExp(`\\(#${number}\\)|pull request #${number}\\b`).test(message))
    return undefined;
  const { title, body, state } = await (await connections.forge(home.name)).repository(home.path).pullRequest(number);
  return state === "merged" ? `${title}\n${body}` : undefined;
}

/** A task set is a plain file, and so no place for a confidential ticket. */
const belongs = ({ confidential, repository }: TrackedTicket, home: Home): boolean =>
  !confidential && (!repository || !home || repository.path.toLowerCase() === home.path.toLowerCase());

/** A reference may be to nothing. An outage stops the mining, so that no task is left with a worse ticket. */
async function unlessRefused<Value>(ask: () => Promise<Value>): Promise<Value | undefined> {
  try {
    return await ask();
  } catch (error) {
    if ((error instanceof RemoteError && error.isPassing) || !isErrorOfKind(error, "remote", "usage")) throw error;
    return undefined;
  }
}
