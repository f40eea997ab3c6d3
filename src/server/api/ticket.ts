import { z } from "zod";
import { Refusal } from "../../app/requests/refusal.js";
import { oneLine } from "../../domain/text.js";
import { type Ticket, URL_OR_KEY } from "../../domain/ticket.js";
import { visibleMarkdown } from "../../domain/visible-markdown.js";
import { MAX_TICKET_BYTES, parseTicket } from "../../fix/tickets/written.js";
import { ticketDetails, ticketSource } from "./record-schema.js";

const TITLE_LENGTH = 256;

const texts = z.array(z.string()).max(1000).default([]);
const fields = z.strictObject({
  title: z.string().max(TITLE_LENGTH),
  body: z.string().default(""),
  source: ticketSource.default("user_request"),
  reference: z.string().max(2000).optional(),
  acceptanceCriteria: texts,
  allowedPaths: texts,
  forbiddenPaths: texts,
  ...ticketDetails,
});

export const ticketSchema = z.union([
  z.string().describe("An issue's URL, a tracker's key, or the ticket's own text. Never a file's name."),
  fields,
]);

/** The ticket as a reader would see it, or the URL or key by which to fetch it. */
export function ticketOf(sent: z.output<typeof ticketSchema>): Ticket | string {
  if (Buffer.byteLength(typeof sent === "string" ? sent : JSON.stringify(sent)) > MAX_TICKET_BYTES) {
    const cure = "Shorten it, and commit long logs to the repository instead.";
    throw new Refusal("too_large", `The ticket is larger than ${MAX_TICKET_BYTES / 1024} KB.`, cure);
  }
  if (typeof sent !== "string") return visibleTicket(sent);
  if (URL_OR_KEY.test(sent.trim())) return sent.trim();
  return parseTicket(Buffer.from(sent), { name: "The ticket", source: "user_request" });
}

function visibleTicket(ticket: Ticket): Ticket {
  const visible = (typed: string): string => visibleMarkdown(typed).trim().toWellFormed();
  const all = (items: readonly string[]): string[] => items.map(visible).filter(Boolean);
  const title = oneLine(visible(ticket.title), TITLE_LENGTH);
  if (!title) throw new Refusal("usage", "The ticket has no title.", "Give it one that says what to change.");
  return {
    ...ticket,
    title,
    body: visible(ticket.body),
    acceptanceCriteria: all(ticket.acceptanceCriteria),
    allowedPaths: all(ticket.allowedPaths),
    forbiddenPaths: all(ticket.forbiddenPaths),
  };
}
