import { explain, PullwrightError } from "../domain/errors.js";
import type { ClaimStore } from "../ports/fleet.js";
import { isHolderGone, uniqueHolder } from "./holder.js";
import { startPump } from "./pump.js";

/** Shares out among the replicas of a service what only one of them may do at a time. */
export interface Duties {
  readonly holder: string;
  /** Whether a standing duty is this process's. It stays so until this process stops or falls silent. */
  keeps(name: string): Promise<boolean>;
  /** Takes a job, unless another process is at it. */
  take(name: string): Promise<boolean>;
  release(name: string): Promise<void>;
  /** Throws `lease_lost` while this process is at a job that another has taken over. Ask before every effect. */
  confirm(): Promise<void>;
  stop(): Promise<void>;
}

/** For a service that has no replica. */
export function soleDuties(): Duties {
  const [yes, nothing] = [async () => true, async () => {}];
  return { holder: "", keeps: yes, take: yes, release: nothing, confirm: nothing, stop: nothing };
}

export function startDuties(claims: ClaimStore, leaseMs: number, log: (text: string) => void): Duties {
  const holder = uniqueHolder();
  const held = new Map<string, { readonly isJob: boolean; renewedAt: number; isLost: boolean }>();
  // Nobody can have taken over a claim that was renewed this lately.
  const isFresh = ({ renewedAt }: { renewedAt: number }): boolean => Date.now() - renewedAt < leaseMs / 3;

  async function take(name: string, isJob: boolean): Promise<boolean> {
    const renewedAt = Date.now();
    const isTaken = await claims.take(name, holder, leaseMs, isHolderGone);
    if (isTaken) held.set(name, { isJob, renewedAt, isLost: false });
    else held.delete(name);
    return isTaken;
  }

  async function renew(): Promise<void> {
    const [renewedAt, asked] = [Date.now(), new Map(held)];
    const kept = new Set(await claims.renew([...asked.keys()], holder, leaseMs));
    for (const [name, claim] of asked) {
      if (kept.has(name)) claim.renewedAt = renewedAt;
      else claim.isLost = true;
    }
  }
  const renewing = startPump(leaseMs / 6, renew, (error) => log(`Claims could not be renewed: ${explain(error)}`));

  return {
    holder,

    async keeps(name) {
      const claim = held.get(name);
      return (claim && !claim.isLost && isFresh(claim)) || take(name, false);
    },

    take: (name) => take(name, true),

    release(name) {
      held.delete(name);
      return claims.release([name], holder);
    },

    async confirm() {
      if (![...held.values()].every((claim) => claim.isLost || isFresh(claim))) await renew();
      // The jobs that are still this process's fail too, and are tried again. That is safe, and rare.
      if ([...held.values()].some(({ isJob, isLost }) => isJob && isLost)) {
        throw new PullwrightError("lease_lost", "Another replica has taken over a job while this one was silent.");
      }
    },

    async stop() {
      await renewing.stop();
      const standing = [...held].flatMap(([name, { isJob }]) => (isJob ? [] : name));
      await claims.release(standing, holder).catch((error: unknown) => log(explain(error)));
    },
  };
}
