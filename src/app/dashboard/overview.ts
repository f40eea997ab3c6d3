import { installationSettings } from "../../config/settings-files.js";
import type { Overview } from "../../domain/overview.js";
import type { Services } from "../services.js";
import { emptySample, handBackCause, type Sample, tally } from "./figures.js";
import { DAY_MS, type RecentRuns } from "./recent-runs.js";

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

  const total = emptySample();
  // Counted back from the end, so that only the oldest can be short.
  const intervals = Array.from({ length: Math.ceil(days / intervalDays) }, emptySample);
  const repositories = new Map<string, Sample>();
  const wanted = repos && new Set(repos);
  function samplesOf(repo: string, at: number): Sample[] {
    const interval = intervals[Math.max(0, Math.floor((to - 1 - at) / intervalMs))];
    if (!interval || wanted?.has(repo) === false) return [];
    let own = repositories.get(repo);
    if (!own) {
      own = emptySample();
      repositories.set(repo, own);
    }
    return [total, interval, own];
  }

  await recent.refresh();
  for (const facts of recent.since(from)) {
    for (const sample of samplesOf(facts.repo, facts.createdAt)) {
      (facts.kind === "fix" ? sample.tickets : sample.reviews).push(facts);
    }
  }

  // Comments are tallied by UTC day, so each day goes where its noon does.
  for (const { repo, day, useful, rated } of await store.reviews.tallies({}, from - DAY_MS)) {
    const noon = day + DAY_MS / 2;
    for (const { comments } of noon < from ? [] : samplesOf(repo, noon)) {
      comments.useful += useful;
      comments.judged += rated;
    }
  }

  const { targets, budget } = installationSettings(operator);
  return {
    from,
    to,
    intervalDays,
    targets,
    ceilingUsd: budget.usd,
    total: tally(total),
    intervals: intervals
      .map((sample, age) => ({ from: Math.max(from, to - (age + 1) * intervalMs), ...tally(sample) }))
      .reverse(),
    repositories: [...repositories]
      .map(([repo, sample]) => ({ repo, ...tally(sample) }))
      .sort((a, b) => b.tickets - a.tickets || b.reviews - a.reviews || a.repo.localeCompare(b.repo)),
    handBacks: handBacksIn(total),
  };
}

function handBacksIn({ tickets }: Sample): Overview["handBacks"] {
  const counts = new Map<string, number>();
  for (const ticket of tickets) {
    const cause = handBackCause(ticket);
    if (cause !== undefined) counts.set(cause, (counts.get(cause) ?? 0) + 1);
  }
  return [...counts]
    .map(([cause, count]) => ({ cause, tickets: count }))
    .sort((a, b) => b.tickets - a.tickets || a.cause.localeCompare(b.cause));
}
