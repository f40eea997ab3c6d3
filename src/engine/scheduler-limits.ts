import type { ServiceSettings } from "../config/service-settings.js";
import type { RunProgress } from "../domain/run.js";
import type { QueuedRun } from "../ports/agenda.js";
import type { RunStore } from "../ports/store.js";
import { forgeOutage, type Outages, PROVIDER, rateLimitOn } from "./outages.js";
import { isWork, needsModel } from "./scheduler-choice.js";

/** Why some work waits, though it may have a free place. */
export interface Pause {
  readonly cause: "provider" | "daily_spend" | "forge" | "open_pull_requests" | "ci" | "fleet";
  readonly reason: string;
  /** When it is tried again, where that is known. */
  readonly until?: number;
}

export interface Limits {
  /** What holds back all work that needs the model. */
  readonly general: readonly Pause[];
  holding(run: QueuedRun, working: readonly QueuedRun[]): Pause | undefined;
}

/** The limits as they stand now. Read them after the runs at work, so that one that moves on counts twice, not never. */
export async function readLimits(runs: RunStore, settings: ServiceSettings, outages: Outages): Promise<Limits> {
  const { branchesInCi = Number.POSITIVE_INFINITY } = settings;
  const [general, open, inCi] = await Promise.all([
    readGeneralPauses(runs, settings, outages),
    runs.openPullRequests(),
    settings.branchesInCi ? runs.branchesInCi() : 0,
  ]);
  const provider = pauseOf(outages, "provider", PROVIDER);

  return {
    general,
    holding(run, working) {
      if (needsModel(run) && general[0]) return general[0];
      // After the wait, one run at a time finds out whether the provider is back.
      if (needsModel(run) && provider && working.some(needsModel)) return provider;
      const forge = run.forge && [forgeOutage, rateLimitOn].map((of) => of(run.forge)).find((it) => outages.holds(it));
      if (forge) return pauseOf(outages, "forge", forge);
      if (willPush(run) && inCi + working.filter(willPush).length >= branchesInCi) {
        return { cause: "ci", reason: `The branches that wait for CI are at their limit, ${branchesInCi}.` };
      }
      if (!willOpenPullRequest(run)) return undefined;
      const coming = working.filter((other) => other.repo === run.repo && willOpenPullRequest(other)).length;
      if ((open.get(run.repo) ?? 0) + coming < settings.openPullRequests) return undefined;
      const reason = `${run.repo} is at its limit of agent pull requests, ${settings.openPullRequests}.`;
      return { cause: "open_pull_requests", reason };
    },
  };
}

export async function readGeneralPauses(runs: RunStore, settings: ServiceSettings, outages: Outages): Promise<Pause[]> {
  const [spent] = await Promise.all([runs.spentOn(Date.now()), outages.refresh()]);
  const provider = outages.holds(PROVIDER) && pauseOf(outages, "provider", PROVIDER);
  return [
    ...(provider ? [provider] : []),
    ...(spent >= settings.dailyUsd ? [spendPause(spent, settings.dailyUsd)] : []),
  ];
}

/**
 * Gives what to ask between the steps of one turn. A run gives way when it comes to something that it was not let in
 * for, and queues like any other: a look that finds work to do, or work that comes to a push where those are limited.
 */
export function withinTurn(run: QueuedRun, isWorking: boolean, settings: ServiceSettings) {
  let mayPush = willPush(run);
  return (now: Pick<RunProgress, "status" | "stage">): boolean => {
    if (!isWork(now)) return true;
    const isPushing = willPush({ ...run, stage: now.stage });
    mayPush &&= isPushing;
    return isWorking && (mayPush || !isPushing || !settings.branchesInCi);
  };
}

const publishes = ({ kind, forge, isDryRun }: QueuedRun): boolean => kind === "fix" && forge !== "" && !isDryRun;
const willOpenPullRequest = (run: QueuedRun): boolean => publishes(run) && !run.hasPullRequest;
const willPush = (run: QueuedRun): boolean => publishes(run) && run.stage === "publish";

function pauseOf(outages: Outages, cause: Pause["cause"], name: string): Pause | undefined {
  const outage = outages.get(name);
  return outage && { cause, reason: outage.reason, until: outage.until };
}

function spendPause(spent: number, limit: number): Pause {
  const reason = `Today's model cost is $${spent.toFixed(2)}, and the limit is $${limit.toFixed(2)}.`;
  return { cause: "daily_spend", reason, until: new Date().setUTCHours(24, 0, 0, 0) };
}
