import type { RunFacts } from "../../domain/run-facts.js";
import type { FactStore } from "../../ports/dashboard-store.js";
import { joinRuns } from "./figures.js";

export const DAY_MS = 86_400_000;
export const LONGEST_PERIOD_DAYS = 366;
/** A slow transaction, or another replica's clock, can date a change before the last look. */
const OVERLAP_MS = 30_000;

/** A copy in memory of the facts that an overview can cover. It reads only the rows that have changed. */
export interface RecentRuns {
  /** Takes in what any process has written. */
  refresh(): Promise<void>;
  /** Each ticket and each review that has a run from `time` on, as the facts of those runs together. */
  since(time: number): RunFacts[];
  /** For each repository, a number that grows whenever one of its runs changes. */
  readonly versions: ReadonlyMap<string, number>;
}

interface Work {
  readonly ids: string[];
  readonly runs: RunFacts[];
  /** Of all the runs, so that most periods need not join them again. */
  joined: RunFacts;
}

export async function openRecentRuns(store: FactStore): Promise<RecentRuns> {
  const works = new Map<string, Work>();
  const versions = new Map<string, number>();
  let lookedAt = Date.now() - LONGEST_PERIOD_DAYS * DAY_MS;

  function take(id: string, facts: RunFacts): void {
    const key = facts.kind === "fix" ? facts.ticket : id;
    const work = works.get(key);
    if (work) {
      const index = work.ids.includes(id) ? work.ids.indexOf(id) : work.ids.push(id) - 1;
      if ((work.runs[index]?.seq ?? -1) >= facts.seq) return;
      work.runs[index] = facts;
      work.joined = join(work.runs);
    } else {
      works.set(key, { ids: [id], runs: [facts], joined: facts });
    }
    versions.set(facts.repo, (versions.get(facts.repo) ?? 0) + 1);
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
    since(time) {
      const found: RunFacts[] = [];
      for (const { runs, joined } of works.values()) {
        if (joined.createdAt >= time) found.push(joined);
        else if (runs.length > 1) {
          const within = runs.filter(({ createdAt }) => createdAt >= time);
          if (within.length > 0) found.push(join(within));
        }
      }
      return found;
    },
  };
}

const join = (runs: readonly RunFacts[]): RunFacts =>
  runs.toSorted((a, b) => a.createdAt - b.createdAt).reduce(joinRuns);
