import { clipMiddle } from "../../domain/text.js";
import { visibleMarkdown } from "../../domain/visible-markdown.js";
import type { HeldRun } from "../../ports/workflow.js";
import { briefingOf } from "../history.js";

const LONGEST = 6000;

/** What the author and the ticket say that the change is for, as a person would see it. */
export function intentOf({ run, entries }: HeldRun): string {
  const { ticket } = briefingOf(entries);
  const textOf = ({ title, body }: { title: string; body: string }) =>
    clipMiddle(visibleMarkdown(`${title}\n\n${body}`).trim(), LONGEST);
  return [textOf(run.ticket), ...(ticket ? [`Linked ticket ${ticket.reference}: ${textOf(ticket)}`] : [])].join("\n\n");
}
