import { clipMiddle } from "../domain/text.js";
import type { Ticket } from "../domain/ticket.js";

export const list = (title: string, items: readonly string[]) =>
  items.length > 0 ? [`${title}:\n${items.map((item) => `- ${item}`).join("\n")}`] : [];

/** What the ticket asks for, in at most `length` characters. */
export function ticketText(ticket: Ticket, length: number): string {
  const flat = (text: string) => text.replace(/\s+/g, " ");
  const body = flat(ticket.body);
  const unstated = ticket.acceptanceCriteria.filter((criterion) => !body.includes(flat(criterion)));
  return clipMiddle(
    [
      ticket.title,
      ...(ticket.body.trim() === ticket.title ? [] : [ticket.body]),
      ...list("Acceptance criteria", unstated),
      ...list("Change only these paths", ticket.allowedPaths),
      ...list("Do not change these paths", ticket.forbiddenPaths),
    ].join("\n\n"),
    length,
  );
}
