import { setImmediate as breathe, setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../domain/run.js";
import type { Advance } from "../ports/workflow.js";
import { openSession, type Session, type SessionParts } from "./session.js";

const RETRY_LEASE_MS = 200;

export interface DriveParts extends SessionParts {
  /** Asked between steps. If it says no, the run is let go and the answer is `continue`. */
  readonly mayGoOn?: (run: Run) => boolean;
}

/**
 * Advances a run in this process until it waits or is done.
 * While another process holds it, this one reports that one's progress, and takes over if it dies.
 */
export async function drive(parts: DriveParts, runId: string, signal: AbortSignal): Promise<Advance> {
  const session = (await openSession(parts, runId)) ?? (await followUntilFree(parts, runId, signal));
  try {
    for (;;) {
      const advance = await session.advance(signal);
      if (advance.kind !== "continue" || parts.mayGoOn?.(session.run) === false) return advance;
      // Steps that never wait on I/O would starve the heartbeat and Ctrl-C.
      await breathe();
    }
  } finally {
    await session.close();
  }
}

async function followUntilFree(parts: SessionParts, runId: string, signal: AbortSignal): Promise<Session> {
  const { store, observer } = parts;
  observer.onAnnouncement(runId, "Another process is working on this run; following it");
  const { kind = "fix" } = (await store.runs.get(runId)) ?? {};
  let seen = (await store.journals.read(runId)).length;
  for (;;) {
    await sleep(RETRY_LEASE_MS);
    signal.throwIfAborted();
    for (const entry of await store.journals.read(runId, seen)) {
      observer.onEntry(runId, entry, kind);
      seen = entry.seq;
    }
    const session = await openSession(parts, runId);
    if (session) return session;
  }
}
