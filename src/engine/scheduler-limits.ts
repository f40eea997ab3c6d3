import type { ServiceSettings } from "../config/service-settings.js";
import type { QueuedRun } from "../ports/agenda.js";
import type { RunStore } from "../ports/store.js";
import type { Outages } from "./outages.js";
import { needsModel } from "./scheduler-choice.js";

export const PROVIDER = "provider";
export const forgeOutage = (forge: string): string => `forge:${forge}`;

/** Why some work waits, though it may have a free place. */
export interface Pause {
  readonly cause: "provider" | "daily_spend" | "forge" | "open_pull_requests";
  readonly reason: string;
  /** When it is tried again, where that is known. */
  readonly until?: number;
}

export interface Limits {
  /** What holds back all work that needs the model. */
  readonly general: readonly Pause[];
  holding(run: QueuedRun, working: readonly QueuedRun[]): Pause | undefined;
}

/** The limits as they stand now. */
export async function readLimits(runs: RunStore, settings: ServiceSettings, outages: Outages): Promise<Limits> {
  const [spent, open] = await Promise.all([runs.spentOn(Date.now()), runs.openPullRequests()]);
  const pauseOf = (cause: Pause["cause"], name: string): Pause | undefined => {
    const outage = outages.get(name);
    return outage && { cause, reason: outage.reason, until: outage.until };
  };
  const provider = pauseOf("provider", PROVIDER);
  const general = [
    ...(provider && outages.holds(PROVIDER) ? [provider] : []),
    ...(spent >= settings.dailyUsd ? [spendPause(spent, settings.dailyUsd)] : []),
  ];

  return {
    general,
    holding(run, working) {
      if (needsModel(run) && general[0]) return general[0];
      // After the wait, one run at a time finds out whether the provider is back.
      if (needsModel(run) && provider && working.some(needsModel)) return provider;
      if (outages.holds(forgeOutage(run.forge))) return pauseOf("forge", forgeOutage(run.forge));
      if (!willOpenPullRequest(run)) return undefined;
      const coming = working.filter((other) => other.repo === run.repo && willOpenPullRequest(other)).length;
      if ((open.get(run.repo) ?? 0) + coming < settings.openPullRequests) return undefined;
      const reason = `${run.repo} is at its limit of agent pull requests, ${settings.openPullRequests}.`;
      return { cause: "open_pull_requests", reason };
    },
  };
}

const willOpenPullRequest = ({ kind, forge, hasPullRequest }: QueuedRun): boolean =>
  kind === "fix" && forge !== "" && !hasPullRequest;

function spendPause(spent: number, limit: number): Pause {
  const reason = `Today's model cost is $${spent.toFixed(2)}, and the limit is $${limit.toFixed(2)}.`;
  return { cause: "daily_spend", reason, until: new Date().setUTCHours(24, 0, 0, 0) };
}
