import { isErrorOfKind } from "../domain/errors.js";
import { withCure } from "../domain/machine-faults.js";
import type { Run } from "../domain/run.js";
import type { Lease, Store } from "../ports/store.js";
import type { Advance, HeldRun, Stepper } from "../ports/workflow.js";
import { holdRun, type RunObserver } from "./held-run.js";
import { isHolderGone, thisHolder } from "./holder.js";

const LEASE_MS = 60_000;
const WATCH_EVERY_MS = 500;

export interface SessionParts {
  readonly store: Store;
  /** `confirm` throws `lease_lost` if the run is another's by now, and otherwise makes the lease last anew. */
  workflow(held: HeldRun, confirm: () => Promise<void>): Stepper;
  readonly leaseMs?: number;
  readonly observer: RunObserver;
}

/** One process's hold on one run: its lease, its journal and its open workspace. */
export interface Session {
  readonly run: Run;
  advance(signal: AbortSignal): Promise<Advance>;
  close(): Promise<void>;
}

/** Undefined while another live process holds the run. */
export async function openSession(parts: SessionParts, runId: string): Promise<Session | undefined> {
  const lease = await parts.store.leases.acquire(runId, thisHolder(), parts.leaseMs ?? LEASE_MS, isHolderGone);
  if (!lease) return undefined;
  try {
    return await sessionUnder(lease, parts);
  } catch (error) {
    await parts.store.leases.release(lease);
    throw error;
  }
}

async function sessionUnder(lease: Lease, parts: SessionParts): Promise<Session> {
  const { store, observer, leaseMs = LEASE_MS } = parts;
  const held = await holdRun(store, lease, observer);
  const stepper = parts.workflow(held, renew);
  let step = new AbortController();
  let renewedAt = Date.now();

  async function renew(): Promise<void> {
    await store.leases.renew(lease, leaseMs);
    renewedAt = Date.now();
  }

  async function watch(): Promise<void> {
    if (Date.now() - renewedAt > leaseMs / 6) await renew();
    const watched = step;
    if ((await held.pendingSignals()).some(({ signal }) => signal.type === "cancel")) watched.abort(new Cancelled());
  }
  const timer = setInterval(
    () => {
      // Any other failure is tried again at the next tick; a write that matters reports its own.
      watch().catch((error: unknown) => isErrorOfKind(error, "lease_lost") && step.abort(error));
    },
    Math.min(WATCH_EVERY_MS, leaseMs / 6),
  );

  return {
    get run() {
      return held.run;
    },

    async advance(signal) {
      signal.throwIfAborted();
      const current = new AbortController();
      const forward = (): void => current.abort(signal.reason);
      step = current;
      signal.addEventListener("abort", forward);
      try {
        return await stepper.advance(current.signal);
      } catch (error) {
        if (current.signal.reason instanceof Cancelled) return { kind: "continue" };
        throw current.signal.aborted ? current.signal.reason : withCure(error);
      } finally {
        signal.removeEventListener("abort", forward);
      }
    },

    async close() {
      try {
        await stepper.close();
      } finally {
        clearInterval(timer);
        await store.leases.release(lease);
      }
    },
  };
}

/** Cuts a step short, so that the next one finds the cancellation in the inbox. */
class Cancelled extends Error {}
