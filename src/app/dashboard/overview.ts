import { installationSettings } from "../../config/settings-files.js";
import { DAY_MS } from "../../domain/durations.js";
import type { Overview } from "../../domain/overview.js";
import type { Services } from "../services.js";
import { Sums, tally } from "./figures.js";
import type { RecentRuns } from "./recent-runs.js";

export interface OverviewOrder {
  /** Whole days, the last of which is today. */
  readonly days: number;
  /** Of the reader's clock, east of UTC, so that days begin at their midnight. */
  readonly offsetMinutes: number;
  /** Default: all. */
  readonly repos?: readonly string[];
}

export async function overviewOf(
  { operator, store }: Pick<Services, "operator" | "store">,
  recent: RecentRuns,
  { days, offsetMinutes, repos }: OverviewOrder,
): Promise<Overview> {
  const offsetMs = offsetMinutes * 60_000;
  const to = (Math.floor((Date.now() + offsetMs) / DAY_MS) + 1) * DAY_MS - offsetMs;
  const from = to - days * DAY_MS;
  const intervalDays = days <= 31 ? 1 : 7;
  const intervalMs = intervalDays * DAY_MS;

  // Intervals are counted back from the end, so that only the oldest can be short.
  const ages = Array.from({ length: Math.ceil(days / intervalDays) }, (_, age) => age);
  const byRepo = new Map<string, Map<number, Sums>>();
  const wanted = repos && new Set(repos);
  function sumsOf(repo: string, at: number): Sums | undefined {
    if (at < from || wanted?.has(repo) === false) return undefined;
    const age = Math.max(0, Math.floor((to - 1 - at) / intervalMs));
    const byAge = byRepo.get(repo) ?? new Map<number, Sums>();
    if (!byAge.has(age)) byRepo.set(repo, byAge.set(age, new Sums()));
    return byAge.get(age);
  }

  const causes = new Map<string, number>();
  await recent.refresh();
  recent.since(from, (work) => {
    const sums = sumsOf(work.repo, work.createdAt);
    if (work.isReview) return sums?.addReview(work);
    sums?.addTicket(work);
    const cause = sums && work.fate !== "underWay" ? work.handBackCause : undefined;
    if (cause !== undefined) causes.set(cause, (causes.get(cause) ?? 0) + 1);
  });

  // Comments are tallied by UTC day, so each day goes where its noon does.
  for (const { repo, day, useful, rated } of await store.reviews.tallies({}, from - DAY_MS)) {
    const reviews = sumsOf(repo, day + DAY_MS / 2)?.reviews;
    if (!reviews) continue;
    reviews.useful += useful;
    reviews.rated += rated;
  }

  const { targets, budget } = installationSettings(operator);
  const all = [...byRepo.values()];
  return {
    from,
    to,
    intervalDays,
    targets,
    budgetUsd: budget.usd,
    total: tally(all.flatMap((byAge) => [...byAge.values()])),
    intervals: ages.toReversed().map((age) => ({
      from: Math.max(from, to - (age + 1) * intervalMs),
      ...tally(all.flatMap((byAge) => byAge.get(age) ?? [])),
    })),
    repositories: [...byRepo]
      .map(([repo, byAge]) => ({ repo, ...tally([...byAge.values()]) }))
      .sort((a, b) => b.tickets - a.tickets || b.reviews - a.reviews || (a.repo < b.repo ? -1 : 1)),
    handBacks: [...causes]
      .map(([cause, tickets]) => ({ cause, tickets }))
      .sort((a, b) => b.tickets - a.tickets || (a.cause < b.cause ? -1 : 1)),
  };
}
