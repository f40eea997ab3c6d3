import type { JobName } from "../../ports/agenda.js";
import type { OpenRun, Store } from "../../ports/store.js";
import type { Tracker } from "../../ports/tracker.js";

/** A ticket's time may be in whole seconds, so a second change can hide behind the first for this long. */
const SETTLING_MS = 1500;
/** What no list tells of, and nobody is waiting on, is read only at every so many polls. */
const SLOW_EVERY = 10;

/** Gives a function that asks for a look at whatever may have changed on one connection since it was last called. */
export function createPoller(store: Store, name: string): (tracker: Tracker) => Promise<void> {
  let known = new Map<string, { updatedAt: number; seenAt: number; isSettled: boolean }>();
  let polls = 0;

  return async (tracker) => {
    const isSlowPoll = polls++ % SLOW_EVERY === 0;
    const now = Date.now();
    const listed: typeof known = new Map();
    const tickets: string[] = [];
    const refusals: Error[] = [];
    for (const { id, updatedAt } of await tracker.waiting((error) => refusals.push(error))) {
      const before = known.get(id)?.updatedAt === updatedAt ? known.get(id) : undefined;
      if (!before?.isSettled) tickets.push(id);
      const seenAt = before?.seenAt ?? Date.now();
      listed.set(id, { updatedAt, seenAt, isSettled: now - seenAt >= SETTLING_MS });
    }
    const runs = await store.runs.open();
    for (const { ticket, status } of runs) {
      // One that is not listed was closed or taken back, or never had the label.
      if (ticket?.tracker !== name || listed.has(ticket.id)) continue;
      if (status !== "ended" || known.has(ticket.id) || isSlowPoll) tickets.push(ticket.id);
    }
    const awaitsCommand = (run: OpenRun): boolean => run.finalStatus === "needs_human" || run.finalStatus === "blocked";
    const pullRequests = runs.filter((run) => run.pullRequest?.forge === name && (isSlowPoll || awaitsCommand(run)));
    await store.agenda.add([
      ...tickets.map((key): JobName => ({ kind: "ticket", lane: name, key })),
      ...pullRequests.map(({ id }): JobName => ({ kind: "commands", lane: name, key: id })),
    ]);
    known = listed;
    if (refusals.length > 0) throw refusals[0];
  };
}
