import { join } from "node:path";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { type OverviewOrder, overviewOf } from "../../../src/app/dashboard/overview.js";
import { percentile } from "../../../src/app/dashboard/percentile.js";
import { openRecentRuns, type RecentRuns } from "../../../src/app/dashboard/recent-runs.js";
import { FIGURE_NAMES, type FigureName } from "../../../src/domain/overview.js";
import { NEW_RUN, progressAfter } from "../../../src/domain/progress.js";
import type { Lease, Store } from "../../../src/ports/store.js";
import { openSqliteStore } from "../../../src/store/sqlite.js";
import { makeFolder, removeFolder } from "../../support/folders.js";
import {
  asked,
  DAY,
  decided,
  enter,
  entriesIn,
  type Happening,
  HOUR,
  idle,
  MINUTE,
  newRunOf,
  OPENED,
  onForge,
  type PastRun,
  PUBLISHED,
  postedFinding,
  proved,
  REVISED,
  reviewed,
  signalled,
  stopped,
  storeHistory,
} from "../../support/history.js";

const NOW = Date.parse("2030-03-10T12:00:00Z");
const [SHOP, SITE, LOCAL] = [
  onForge("acme/shop"),
  onForge("acme/site"),
  { repo: "/home/dana/tool", requestedBy: "dana" },
];

const worked = (minutes: number, usd: number, cached = 0): Happening[] => [
  enter("work"),
  minutes * MINUTE,
  ...asked(usd, 1000, cached),
];
const run = (
  id: string,
  request: PastRun["request"],
  daysAgo: number,
  ...happenings: (Happening | Happening[])[]
): PastRun => ({
  id,
  request,
  createdAt: NOW - daysAgo * DAY,
  happenings: happenings.flat(),
});
const ending = (
  state: "merged" | "closed",
  daysAgo: number,
  hoursAfter: number,
  hoursInReview: number,
  reverted = false,
) => {
  const at = NOW - daysAgo * DAY + hoursAfter * HOUR;
  const revert = reverted ? { commit: "bad", by: "ben", at } : undefined;
  return [...idle(hoursInReview * HOUR), ...decided({ state, at, reviewMs: hoursInReview * HOUR, reverted: revert })];
};
const review = (id: string, minutes: number, usd: number, status: Parameters<typeof reviewed>[0]): PastRun => ({
  ...run(id, SHOP, 1, enter("find"), minutes * MINUTE, asked(usd), reviewed(status)),
  kind: "review",
});
const CI_REPAIR = {
  type: "round_started",
  from: "c0ffee",
  round: { cause: "ci", failedJobs: [], reproduced: true, differences: [] },
} as const;

// biome-ignore format: One line a run.
const HISTORY: PastRun[] = [
  run("clean", SHOP, 5, worked(10, 2, 900), proved("proven"), OPENED, ending("merged", 5, 3, 2)),
  run("revised-once", SHOP, 5, worked(20, 4, 800), proved("failed"), enter("work"), proved("proven"), OPENED, REVISED, ending("merged", 5, 7, 6, true)),
  run("revised-twice", SHOP, 3, worked(30, 6, 700), proved("checked"), OPENED, CI_REPAIR, REVISED, signalled({ type: "revise", by: "ben", text: "Less." }), ending("merged", 3, 11, 10)),
  run("closed", SHOP, 3, worked(40, 3), proved("proven"), OPENED, ending("closed", 3, 21, 20)),
  { ...run("first-try", SITE, 4, worked(2, 1), stopped("needs_human", "vague")), title: "One ticket" },
  { ...run("second-try", SITE, 2, worked(3, 1), stopped("needs_human", "budget")), title: "One ticket" },
  run("open", SITE, 1, stopped("blocked", "sandbox"), idle(HOUR), signalled({ type: "retry", by: "ben" }), worked(6, 1, 600), proved("proven"), OPENED),
  run("working", SITE, 0, worked(90, 50)),
  run("local", LOCAL, 1, worked(1, 0.5), proved("proven"), PUBLISHED, stopped("ready_for_review")),
  run("local-blocked", LOCAL, 1, worked(4, 1.5), stopped("blocked", "environment")),
  run("too-old", SHOP, 20, worked(500, 100), stopped("needs_human", "stuck")),
  review("review-a", 2, 0.2, "reviewed"),
  review("review-b", 7, 0.6, "failed"),
  review("review-c", 0, 0, "skipped"),
];

/** Worked out from the table above. Nine tickets, of which eight have finished and five are decided. */
const RIGHT: Record<FigureName, [value: number, sample: number]> = {
  cleanMergePercent: [40, 5],
  mergePercent: [60, 5],
  revertPercent: [100 / 3, 3],
  provenPercent: [62.5, 8],
  usdPerTicket: [20 / 8, 8],
  usdPerMerge: [17 / 3, 3],
  cacheHitPercent: [30, 9],
  ticketMinutes: [40, 8],
  hoursInReview: [6, 4],
  hoursToMerge: [7, 3],
  revisionRounds: [3 / 4, 4],
  retryDepth: [4 / 8, 8],
  handBackPercent: [25, 8],
  sandboxFailurePercent: [12.5, 8],
  usefulCommentPercent: [50, 4],
  usdPerReview: [0.4, 2],
  reviewMinutes: [7, 2],
};

const folder = makeFolder();
let store: Store;
let recent: RecentRuns;
const overview = (order: Partial<OverviewOrder> = {}, operator = {}) =>
  overviewOf({ store, operator }, recent, { days: 7, offsetMinutes: 0, ...order });

/** Entry by entry, as a run does. */
async function live(past: PastRun, from = 0) {
  const now = Date.now();
  vi.setSystemTime(past.createdAt);
  await store.runs.create(newRunOf(past));
  vi.setSystemTime(now);
  const lease = (await store.leases.acquire(past.id, "test", DAY, () => true)) as Lease;
  const entries = entriesIn(past);
  for (const entry of entries.slice(from)) {
    await store.journals.append(lease, [entry], progressAfter(NEW_RUN, entries.slice(0, entry.seq)));
  }
}

beforeAll(async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: NOW });
  store = await openSqliteStore(join(folder, "live.db"));
  for (const past of HISTORY) await live(past);
  await store.reviews.save([
    postedFinding("addressed", "acme/shop", { fate: "addressed" }),
    postedFinding("liked", "acme/shop", { liked: true }),
    postedFinding("dismissed", "acme/shop", { fate: "dismissed" }),
    postedFinding("ignored", "acme/site", { fate: "ignored" }),
    postedFinding("unrated", "acme/shop"),
    postedFinding("too-old", "acme/shop", { fate: "addressed", postedAt: NOW - 7 * DAY }),
  ]);
  recent = await openRecentRuns(store.facts);
});

afterAll(async () => {
  vi.useRealTimers();
  await store.close();
  removeFolder(folder);
});

test.each(FIGURE_NAMES)("%s is what the journals make it", async (name) => {
  const [value, sample] = RIGHT[name];
  expect((await overview()).total.figures[name]).toEqual({ value: expect.closeTo(value, 9), sample });
});

test("so are the counts, the spend and the reasons for hand-backs", async () => {
  const { total, handBacks } = await overview();
  expect(total).toMatchObject({ tickets: 9, reviews: 3, spentUsd: expect.closeTo(70.8, 9) });
  expect(total.fates).toEqual({ merged: 3, ready: 2, handedBack: 2, stopped: 1, underWay: 1 });
  expect(handBacks).toEqual([
    { cause: "budget", tickets: 1 },
    { cause: "environment", tickets: 1 },
  ]);
});

test("a ticket counts on the day of its first run, by the reader's clock", async () => {
  const { intervals } = await overview();
  expect(intervals.map(({ tickets }) => tickets)).toEqual([0, 2, 1, 2, 0, 3, 1]);
  expect(intervals.map(({ figures }) => figures.mergePercent.value)).toEqual([null, 100, 0, 50, null, null, null]);
  expect(intervals[0]?.from).toBe(Date.parse("2030-03-04T00:00:00Z"));
  expect((await overview({ offsetMinutes: 13 * 60 })).intervals.at(-1)?.from).toBe(Date.parse("2030-03-10T11:00:00Z"));
  expect((await overview({ days: 35 })).intervals.map(({ tickets }) => tickets)).toEqual([0, 0, 1, 0, 9]);
  // Only the later of one ticket's two runs is in these days.
  expect((await overview({ days: 3, repos: [SITE.repo] })).total).toMatchObject({ tickets: 3, spentUsd: 52 });
});

test("each repository has its own figures, and a local one's merge rate is unknown", async () => {
  const { repositories } = await overview();
  const shown = repositories.map(({ repo, figures }) => [
    repo,
    figures.mergePercent.value,
    figures.usefulCommentPercent.value,
  ]);
  expect(shown).toEqual([
    [SHOP.repo, 75, 200 / 3],
    [SITE.repo, 0, 0],
    [LOCAL.repo, null, null],
  ]);
  expect(repositories[1]).toEqual({ repo: SITE.repo, ...(await overview({ repos: [SITE.repo] })).total });
});

test("with no data every figure is unknown, and none is 0", async () => {
  const { total, repositories, handBacks } = await overview({ repos: [] });
  expect(Object.values(total.figures)).toEqual(FIGURE_NAMES.map(() => ({ value: null, sample: 0 })));
  expect([repositories, handBacks]).toEqual([[], []]);
});

test("a percentile is the value that sorting would give", () => {
  const property = fc.property(
    fc.array(fc.nat(9), { maxLength: 60, size: "max" }),
    fc.constantFrom(0.5, 0.95),
    (values, share) => {
      expect(percentile(new Float64Array(values), share)).toBe(values.toSorted()[Math.ceil(share * values.length) - 1]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the targets and the ceiling are the operator's", async () => {
  const { targets, budgetUsd } = await overview({}, { targets: { hoursInReview: 4 }, budget: { usd: 9 } });
  expect(budgetUsd).toBe(9);
  expect(targets).toMatchObject({ hoursInReview: 4, cleanMergePercent: 40, revertPercent: 0, usdPerTicket: 5 });
  expect(targets).toMatchObject({ ticketMinutes: 30, usefulCommentPercent: 60, usdPerReview: 0.5, reviewMinutes: 5 });
});

test("runs from a release that kept no facts get the same ones", async () => {
  await storeHistory(join(folder, "old.db"), HISTORY);
  const old = await openSqliteStore(join(folder, "old.db"));
  await old.facts.catchUp();
  const all = async ({ facts }: Store) => (await facts.list({ limit: 100 })).map(({ id, facts }) => ({ id, facts }));
  expect(await all(old)).toHaveLength(HISTORY.length);
  expect(await all(old)).toEqual(await all(store));
  await old.close();
});

test("what happens later is taken in, even for a run that has no facts yet", async () => {
  const begun = run("later", SITE, 0, worked(0, 1));
  await live(begun);
  expect((await overview()).total.spentUsd).toBeCloseTo(71.8);
  new Sqlite(join(folder, "live.db")).exec("delete from run_facts where run_id = 'later'").close();
  await live({ ...begun, happenings: [...begun.happenings, ...asked(2)] }, entriesIn(begun).length);
  expect((await overview()).total).toMatchObject({ tickets: 10, spentUsd: expect.closeTo(73.8) });
});
