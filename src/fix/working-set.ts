import { once } from "node:events";
import { explain } from "../domain/errors.js";
import { lastEntry } from "../domain/journal.js";
import type { Ticket } from "../domain/ticket.js";
import type { FixContext } from "./context.js";
import { answeredTicket, hasConversation } from "./history.js";

const FILES = 8;

/** Records where the agent should look first, once. A run that cannot have the index goes on without. */
export async function chooseWorkingSet(context: FixContext, signal: AbortSignal): Promise<void> {
  const { held, parts } = context;
  if (hasConversation(held.entries) || lastEntry(held.entries, "working_set_chosen")) return;
  const warnings: string[] = [];
  const done = new AbortController();
  const workingSet = await Promise.race([rankTicket(), aborted(signal, done.signal)]).catch((error: unknown) => {
    signal.throwIfAborted();
    warnings.push(`The index could not be used, so the agent starts without a working set. ${explain(error)}`);
  });
  done.abort();
  await held.append([
    ...warnings.map((text) => ({ type: "warning_raised", text }) as const),
    ...(workingSet ? [{ type: "working_set_chosen", workingSet } as const] : []),
  ]);

  async function rankTicket() {
    const { findWorkingSet } = await import("../codebase/ranking/working-set.js");
    const earlier = await parts.earlierTickets(held.run);
    return findWorkingSet(await context.codebase(), {
      text: textOf(answeredTicket(held)),
      limit: FILES,
      earlierTickets: earlier.filter(({ title }) => title !== held.run.ticket.title),
      embedder: parts.embedderFor(await context.settings()),
      signal,
      onWarning: (text) => warnings.push(text),
    });
  }
}

/** A first read of the history takes a while, which a cancellation must not wait for. */
async function aborted(signal: AbortSignal, until: AbortSignal): Promise<undefined> {
  if (!signal.aborted) await once(signal, "abort", { signal: until });
  throw signal.reason;
}

function textOf({ title, body, location, failingTest, acceptanceCriteria }: Ticket): string {
  const heading = [title, location?.path].filter(Boolean).join(" ");
  const unstated = acceptanceCriteria.filter((criterion) => !body.includes(criterion));
  return [heading, body === title ? "" : body, failingTest, ...unstated].filter(Boolean).join("\n");
}
