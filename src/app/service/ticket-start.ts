import { explain, isErrorOfKind } from "../../domain/errors.js";
import type { Ticket } from "../../domain/ticket.js";
import type { TrackedTicket } from "../../ports/tracker.js";
import { cloneUrlOf } from "../repositories/clone-url.js";
import { enrolled, governing } from "../rollout/enrolment.js";
import { ticketFrom } from "../runs/tracked-ticket.js";
import {
  freshTrigger,
  giveNotice,
  type Installation,
  spendTrigger,
  type TicketCase,
  vouchingFor,
} from "./ticket-case.js";
import { queueShadow, queueSuccessor } from "./ticket-runs.js";
import { textKeyOf } from "./ticket-text.js";

export const GIVE_AGAIN = "If the text is right, remove the label or the assignment and give it again.";

/** Starts a run for a ticket that has no open one, if someone with the right has asked for it. */
export async function startIfAsked(look: TicketCase): Promise<void> {
  const { services, tracker, ticket, runs, note } = look;
  const [previous] = runs;
  const repository = servedRepository(look);
  if (!ticket.open || !ticket.trigger || !repository) return note.update({ restart: undefined });
  const trigger = await freshTrigger(look);
  const restart = note.value.restart?.runId === previous?.id ? note.value.restart : undefined;
  const requestedBy = trigger?.by.name ?? (restart && previous?.request.requestedBy);
  if (requestedBy === undefined) return;

  const forge = { name: repository.forge, path: repository.path };
  const cloneUrl = await cloneUrlOf(services, forge);
  const mode = governing(services, { repo: cloneUrl, forge, tracked: ticket })?.mode;
  if (mode === "off") return;
  const speaker = { ...look, silent: mode === "shadow" };

  const textKey = textKeyOf(ticket);
  if (restart?.textKey !== textKey && !(await vouchingFor(look, trigger))) {
    const doubt = "Someone without the right to steer Pullwright may have changed this ticket since it was given.";
    return giveNotice(speaker, `${doubt} ${GIVE_AGAIN}`);
  }
  const work = await workFrom(speaker);
  if (!work) return;
  const tracked = { tracker: tracker.name, id: ticket.id, url: ticket.url, triggerId: ticket.trigger.id, textKey };
  const request = await enrolled(services, work, { repo: cloneUrl, requestedBy, forge, tracked });
  if (request.dryRun) await queueShadow(services.store, ticket.trigger.id, work, request);
  else await queueSuccessor(services.store, previous, work, { ...request, tracked });
  await spendTrigger(look, ticket.trigger);
}

/** Undefined for a ticket that cannot be taken as it is written. The status comment then says why. */
export async function workFrom(look: TicketCase): Promise<Ticket | undefined> {
  try {
    return await ticketFrom(look.services, look.tracker, look.ticket);
  } catch (error) {
    if (!isErrorOfKind(error, "usage")) throw error;
    await giveNotice(look, explain(error));
    return undefined;
  }
}

/** A tracker of its own names a repository only for the projects in its settings. */
function servedRepository({ installation, tracker, ticket: { repository } }: TicketCase): TrackedTicket["repository"] {
  if (!repository || Object.hasOwn(installation.trackers, tracker.name)) return repository;
  const listed = installation.forges[repository.forge]?.repositories ?? [];
  return listed.some((path) => path.toLowerCase() === repository.path.toLowerCase()) ? repository : undefined;
}

/** Spares a read of most tickets that are not served. A forge's ticket id begins with its repository or its project. */
export function mayBeServed({ forges, trackers }: Installation, tracker: string, id: string): boolean {
  if (Object.hasOwn(trackers, tracker)) return true;
  const place = `${id.slice(0, id.lastIndexOf("#"))}/`.toLowerCase();
  return (forges[tracker]?.repositories ?? []).some((path) => `${path}/`.toLowerCase().startsWith(place));
}
