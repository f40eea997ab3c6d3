import { DAY_MS } from "../../domain/durations.js";
import type { RunFacts } from "../../domain/run-facts.js";
import type { FactStore } from "../../ports/dashboard-store.js";
import { type Work, workOf } from "./work.js";

export const LONGEST_PERIOD_DAYS = 366;
/** A slow transaction, or another replica's clock, can date a change before the last look. */
const OVERLAP_MS = 30_000;

/** A copy in memory of the facts that an overview can cover. It reads only the rows that have changed. */
export interface RecentRuns {
  /** Takes in what any process has written. */
  refresh(): Promise<void>;
  /** Visits each ticket and each review that has a run from `time` on, as those runs make it. */
  since(time: number, visit: (work: Work) => void): void;
  /** For each repository, a number that grows whenever one of its runs changes. */
  readonly versions: ReadonlyMap<string, number>;
}

interface Known {
  readonly ids: string[];
  readonly runs: RunFacts[];
  /** Of all the runs, so that most periods need not join them again. */
  work: Work;
}

export async function openRecentRuns(store: FactStore): Promise<RecentRuns> {
  const known = new Map<string, Known>();
  const versions = new Map<string, number>();
  // One string for each repository, which a map finds without comparing its text.
  const repos = new Map<string, string>();
  let lookedAt = Date.now() - LONGEST_PERIOD_DAYS * DAY_MS;

  function take(id: string, facts: RunFacts): void {
    const repo = repos.get(facts.repo) ?? facts.repo;
    repos.set(repo, repo);
    const key = facts.kind === "fix" ? facts.ticket : id;
    const same = known.get(key);
    if (facts.needless) {
      if (!same?.ids.includes(id)) return;
      forget(key, same, id);
    } else if (same) {
      const index = same.ids.includes(id) ? same.ids.indexOf(id) : same.ids.push(id) - 1;
      if ((same.runs[index]?.seq ?? -1) >= facts.seq) return;
      same.runs[index] = facts;
      same.work = workOf(repo, same.runs);
    } else {
      known.set(key, { ids: [id], runs: [facts], work: workOf(repo, [facts]) });
    }
    versions.set(repo, (versions.get(repo) ?? 0) + 1);
  }

  /** A repository in which a campaign found nothing to change was never a ticket. */
  function forget(key: string, same: Known, id: string): void {
    const index = same.ids.indexOf(id);
    same.ids.splice(index, 1);
    same.runs.splice(index, 1);
    if (same.runs.length === 0) known.delete(key);
    else same.work = workOf(same.work.repo, same.runs);
  }

  async function refresh(): Promise<void> {
    const now = Date.now();
    for (const { id, facts } of await store.changedSince(lookedAt - OVERLAP_MS)) take(id, facts);
    lookedAt = now;
  }

  await store.catchUp();
  await refresh();
  return {
    refresh,
    versions,
    since(time, visit) {
      known.forEach(({ runs, work }) => {
        if (work.createdAt >= time) visit(work);
        else if (runs.length > 1) {
          const within = runs.filter(({ createdAt }) => createdAt >= time);
          if (within.length > 0) visit(workOf(work.repo, within));
        }
      });
    },
  };
}
