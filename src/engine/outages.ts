import { RemoteError } from "../domain/remote-error.js";
import type { Outage, OutageStore } from "../ports/fleet.js";
import { backOff } from "./back-off.js";

export const PROVIDER = "provider";
export const forgeOutage = (forge: string): string => `forge:${forge}`;
/** A forge or tracker has asked for no more requests, which holds back even a look. */
export const rateLimitOn = (connection: string): string => `limit:${connection}`;

/**
 * What is known to be down, by name. An outage stays known, past its `until`, till something shows it to be over.
 * With `shared`, a fleet's processes tell each other, and each knows as much as it last refreshed.
 */
export class Outages {
  private known = new Map<string, Outage>();

  constructor(
    private readonly firstWaitMs: number,
    private readonly shared?: OutageStore,
  ) {}

  async refresh(): Promise<void> {
    if (this.shared) this.known = new Map(await this.shared.all());
  }

  /** Failures during one wait count as one. */
  async report(name: string, reason: string, notBefore = 0): Promise<Outage> {
    await this.refresh();
    const before = this.known.get(name);
    const failures = (before?.failures ?? 0) + (this.holds(name) ? 0 : 1);
    const until = before && this.holds(name) ? before.until : Date.now() + backOff(this.firstWaitMs, failures);
    const outage = { reason, failures, until: Math.max(until, notBefore) };
    this.known.set(name, outage);
    await this.shared?.put(name, outage);
    return outage;
  }

  async reportIfRateLimit(connection: string, error: unknown): Promise<void> {
    if (!(error instanceof RemoteError) || error.failure !== "rate_limited") return;
    await this.report(rateLimitOn(connection), error.message, error.retryAt);
  }

  /** A success during the wait may have begun before the failure, so it shows nothing. */
  async recover(name: string): Promise<void> {
    if (!this.holds(name) && this.known.delete(name)) await this.shared?.remove(name, Date.now());
  }

  get(name: string): Outage | undefined {
    return this.known.get(name);
  }

  /** Whether it is too early to try again. */
  holds(name: string): boolean {
    return (this.known.get(name)?.until ?? 0) > Date.now();
  }
}
