import { randomBytes } from "node:crypto";
import { keyOf } from "../../domain/digest.js";
import type { Run, RunRequest } from "../../domain/run.js";
import type { Ticket } from "../../domain/ticket.js";
import type { Store } from "../../ports/store.js";

const MOST_RUNS = 100;

type TrackedRequest = RunRequest & Required<Pick<RunRequest, "tracked">>;

/** The service's runs for a ticket, newest first. */
export async function runsOfTicket(store: Store, tracker: string, id: string): Promise<Run[]> {
  return (await store.runs.list({ ticket: { tracker, id }, limit: MOST_RUNS })).filter(({ request }) => request.served);
}

/** Under way, or stopped in such a way that a person can make it go on. */
export function isOpen({ status, finalStatus }: Run): boolean {
  return status !== "ended" || finalStatus === "needs_human" || finalStatus === "blocked";
}

/** The key lets each run have only one successor, however many processes ask for it at once. */
export async function queueSuccessor(
  store: Store,
  previous: Run | undefined,
  ticket: Ticket,
  request: TrackedRequest,
): Promise<Run> {
  const key = keyOf("ticket", request.tracked.tracker, request.tracked.id, previous?.id);
  return queue(store, key, ticket, request);
}

/** One for each time that the ticket is given. */
export function queueShadow(store: Store, triggerId: string, ticket: Ticket, request: RunRequest): Promise<Run> {
  return queue(store, keyOf("shadow", request.rollout?.ticket, triggerId), ticket, request);
}

async function queue(store: Store, key: string, ticket: Ticket, request: RunRequest): Promise<Run> {
  const id = randomBytes(5).toString("hex");
  return (await store.runs.create({ id, kind: "fix", key, ticket, request: { ...request, served: true } })).run;
}
