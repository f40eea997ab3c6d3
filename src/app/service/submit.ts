import type { Run } from "../../domain/run.js";
import { enrolled } from "../rollout/enrolment.js";
import { type FixOrder, findOrCreateFix } from "../runs/start-fix.js";
import type { Services } from "../services.js";
import { isOpen, queueSuccessor, runsOfTicket } from "./ticket-runs.js";

/** Queues a run, or gives the one that this work has. A tracker's ticket never has two under way. */
export async function submitRun(services: Services, { ticket, request: asked, again }: FixOrder): Promise<Run> {
  const request = await enrolled(services, ticket, asked);
  const { store } = services;
  const { tracked } = request;
  if (tracked) {
    const [latest] = await runsOfTicket(store, tracked.tracker, tracked.id);
    if (latest && (!again || latest.status !== "ended")) return latest;
    if (latest && isOpen(latest)) {
      await store.inbox.post(latest.id, { id: "cancel:again", signal: { type: "cancel", by: request.requestedBy } });
    }
    return queueSuccessor(store, latest, ticket, { ...request, tracked });
  }
  const order = { ticket, request: { ...request, served: true } };
  const { run } = await findOrCreateFix(services, { ...order, again });
  // A run that the command line began in this state folder is not the queue's to drive.
  const isAnothers = !run.request.served && isOpen(run);
  return isAnothers ? (await findOrCreateFix(services, { ...order, again: true })).run : run;
}
