import type { installationSettings } from "../../config/settings-files.js";
import type { Run } from "../../domain/run.js";
import type { Account } from "../../ports/discussion.js";
import type { TrackedTicket, Tracker, Trigger } from "../../ports/tracker.js";
import type { Services } from "../services.js";
import type { Note, TicketNote } from "./notes.js";
import { isAsSeen } from "./ticket-text.js";

export type Installation = ReturnType<typeof installationSettings>;

/** All that one look at a ticket goes by. */
export interface TicketCase {
  readonly services: Services;
  readonly installation: Installation;
  readonly tracker: Tracker;
  readonly ticket: TrackedTicket;
  /** Newest first. */
  readonly runs: readonly Run[];
  readonly note: Note<TicketNote>;
  /** In shadow, nothing is said on the ticket. */
  readonly silent?: boolean;
}

async function steers({ tracker, ticket }: TicketCase, account: Account | undefined): Promise<boolean> {
  return account !== undefined && account.id !== (await tracker.self()).id && tracker.maySteer(ticket.id, account);
}

/** The ticket's trigger, if it has not been acted on and comes from someone who may start work. */
export async function freshTrigger(look: TicketCase): Promise<Trigger | undefined> {
  const { trigger } = look.ticket;
  const { ids = [], at = 0 } = look.note.value.triggers ?? {};
  // Taking back an assignment can uncover an older label, which asks for nothing new.
  if (!trigger || trigger.at < at || ids.includes(trigger.id)) return undefined;
  if (look.runs.some(({ request }) => request.tracked?.triggerId === trigger.id)) return undefined;
  return (await steers(look, trigger.by)) ? trigger : undefined;
}

export function spendTrigger({ note }: TicketCase, { id, at }: Trigger): Promise<void> {
  return note.update({ triggers: { ids: [...new Set([...(note.value.triggers?.ids ?? []), id])], at } });
}

/** The person with the right to steer who stands behind the ticket's present text, if there is one. */
export async function vouchingFor(look: TicketCase, trigger: Trigger | undefined): Promise<Account | undefined> {
  const { services, tracker, ticket } = look;
  if (trigger && isAsSeen(ticket, trigger, await services.store.deliveries.sightings(tracker.name, ticket.id))) {
    return trigger.by;
  }
  const editor = ticket.lastEdit?.by ?? ticket.lastEdit?.presumedBy;
  return (await steers(look, editor)) ? editor : undefined;
}

/** Adds a paragraph to the status comment, or with no text removes it. */
export async function giveNotice(look: TicketCase, text?: string): Promise<void> {
  const { services, tracker, ticket, runs, note, silent } = look;
  if (silent || (text === undefined && !note.value.notice)) return;
  await note.update({ notice: text === undefined ? undefined : { runId: runs[0]?.id, text } });
  await services.store.agenda.add([{ kind: "status", lane: tracker.name, key: ticket.id }]);
}
