import fc from "fast-check";
import { expect, test } from "vitest";
import { openRecentRuns } from "../../src/app/dashboard/recent-runs.js";
import { pauseCampaign, resumeCampaign, retryCampaign } from "../../src/campaign/steering.js";
import { tick } from "../../src/campaign/tick.js";
import { stuckIn } from "../../src/domain/campaign.js";
import { campaignScene, type Ending } from "./scene.js";

test("a repository with nothing to change gives its place in the pilot to the next", async () => {
  const { look, end } = await campaignScene(8, { pilot: 2, wave: 3 });
  expect((await look()).working).toEqual(["r0", "r1"]);
  expect((await end({ r0: "unchanged", r1: "ready" })).working).toEqual(["r2"]);
  expect((await end({ r2: "ready" })).working).toEqual(["r3", "r4", "r5"]);
});

test("a branch that a person has taken over is not stuck, and does not count against the floor", async () => {
  const { look, end } = await campaignScene(2, { pilot: 1 });
  await look();
  const after = await end({ r0: "takenOver" });
  expect([after.status, after.working, stuckIn(after)]).toEqual(["running", ["r1"], 0]);
});

test("a repository with nothing to change is no ticket in the overview", async () => {
  const { look, end, store } = await campaignScene(2);
  await look();
  const recent = await openRecentRuns(store.facts);
  await end({ r0: "unchanged", r1: "ready" });
  await recent.refresh();
  const repos: string[] = [];
  recent.since(0, ({ repo }) => repos.push(repo));
  expect(repos).toEqual(["r1"]);
});

test("a bad wave halts as soon as its floor is out of reach, whatever went well before", async () => {
  const { look, end, store } = await campaignScene(12, { pilot: 4, wave: 4, minSuccessPercent: 60, concurrentRuns: 2 });
  await look();
  await end({ r0: "ready", r1: "ready" });
  await end({ r2: "ready", r3: "ready" });
  const halted = await end({ r4: "failed", r5: "failed" });
  expect(halted).toMatchObject({
    status: "halted",
    reason: expect.stringContaining("2 of 2 failed in wave 1"),
    working: [],
  });

  await resumeCampaign(store.campaigns, "c");
  expect(await look()).toMatchObject({ status: "running", working: ["r6", "r7"] });
});

test("the next wave waits for approvals and outages, unless the floor holds without them", async () => {
  const { look, end } = await campaignScene(4, { pilot: 2, wave: 2, minSuccessPercent: 50 });
  await look();
  expect(await end({ r0: "asking", r1: "outage" })).toMatchObject({ status: "running", working: ["r1"] });
  expect(await end({ r1: "failed" })).toMatchObject({
    status: "running",
    working: [],
    reason: expect.stringMatching(/approval of 1/),
  });
  expect(await end({ r0: "ready" })).toMatchObject({ working: ["r2", "r3"], reason: undefined });
});

test("each run's allowance is set aside, and a spent budget halts until it is raised", async () => {
  const { look, end, store } = await campaignScene(5, { budget: { usd: 10, usdPerRepository: 4 } });
  expect((await look()).working).toEqual(["r0", "r1"]);
  expect(await end({ r0: "ready", r1: "ready" }, 3.5)).toMatchObject({ status: "halted", costUsd: 7 });
  await resumeCampaign(store.campaigns, "c");
  expect((await look()).status).toBe("halted");
  await resumeCampaign(store.campaigns, "c", 15);
  expect((await look()).working).toEqual(["r2", "r3"]);
});

test("an allowance that is held for an approval makes the others wait, and is no halt", async () => {
  const { look, end } = await campaignScene(2, { budget: { usd: 5, usdPerRepository: 4 } });
  await look();
  expect(await end({ r0: "asking" })).toMatchObject({
    status: "running",
    reason: expect.stringContaining("until the approval of 1 change"),
  });
  expect(await end({ r0: "ready" })).toMatchObject({ working: ["r1"], reason: undefined });
});

test("a pause starts nothing, even when the same file is run again", async () => {
  const { look, end, store, submit } = await campaignScene(3, { concurrentRuns: 1 });
  await look();
  await pauseCampaign(store.campaigns, "c", "ben");
  await submit({ concurrentRuns: 2 });
  expect(await end({ r0: "ready" })).toMatchObject({
    status: "paused",
    reason: "Paused by ben.",
    round: 1,
    working: [],
  });
  await resumeCampaign(store.campaigns, "c");
  expect((await look()).working).toEqual(["r1", "r2"]);
});

test("a retry gets a new run, keeps its cost, and can lift a halt", async () => {
  const { look, end, store, runs } = await campaignScene(3, { pilot: 2 });
  await look();
  expect((await end({ r0: "ready", r1: "failed" }, 1)).status).toBe("halted");
  await expect(retryCampaign(store.campaigns, "c", ["r0"])).rejects.toThrow("No repository of those named is stuck");
  await retryCampaign(store.campaigns, "c", []);
  expect((await look()).working).toEqual(["r1"]);
  expect(await end({ r1: "ready" }, 1)).toMatchObject({ costUsd: 3, working: ["r2"] });
  expect(await runs()).toHaveLength(4);
});

test("a repository that cannot be reached fails alone", async () => {
  const { look } = await campaignScene(3, {}, { missing: "r1" });
  expect(await look()).toMatchObject({ working: ["r0", "r2"], causes: [{ cause: "not_found", count: 1 }] });
});

test("the schedule begins one round however many replicas tick, with earlier failures last", async () => {
  const { look, end, parts, runs } = await campaignScene(2, { schedule: "0 6 * * *", minSuccessPercent: 0 });
  await look();
  const { status, nextRoundAt: planned = "" } = await end({ r0: "failed", r1: "ready" });
  const nextRoundAt = Date.parse(planned);
  expect([status, new Date(nextRoundAt).getUTCHours()]).toEqual(["finished", 6]);
  expect((await look(nextRoundAt - 1)).round).toBe(1);
  await Promise.all([1, 2, 3].map(() => tick(parts, "c", nextRoundAt)));
  expect(await look()).toMatchObject({ round: 2, working: ["r1", "r0"] });
  expect(await runs()).toHaveLength(4);
});

test("repositories that are known to fail do not halt the next round", async () => {
  const { look, end, submit } = await campaignScene(3, { pilot: 3, concurrentRuns: 3 });
  await look();
  await end({ r0: "failed", r1: "failed", r2: "ready" });
  await submit({ concurrentRuns: 1 });
  await look();
  await end({ r2: "ready" });
  expect(await end({ r0: "failed" })).toMatchObject({ status: "running", working: ["r1"] });
});

test("a tick that dies between choosing and creating leaves the same runs to the next", async () => {
  const { parts, look, runs } = await campaignScene(2);
  const dying = { ...parts, runs: { ...parts.runs, start: () => Promise.reject(new Error("Killed.")) } };
  await expect(tick(dying, "c")).rejects.toThrow("Killed.");
  expect((await look()).working).toEqual(["r0", "r1"]);
  expect(await runs()).toHaveLength(2);
});

test("under racing ticks no limit is passed, and no repository gets a second run", async () => {
  const endings = fc.array(fc.constantFrom<Ending>("ready", "ready", "failed", "unchanged"), {
    minLength: 4,
    maxLength: 9,
  });
  const small = fc.integer({ min: 1, max: 3 });
  const property = fc.asyncProperty(endings, small, small, small, async (fates, pilot, wave, concurrentRuns) => {
    const limits = { pilot, wave, concurrentRuns, minSuccessPercent: 50, budget: { usd: 9, usdPerRepository: 2 } };
    const { parts, look, end, runs } = await campaignScene(fates.length, limits);
    await Promise.all([tick(parts, "c"), tick(parts, "c"), tick(parts, "c")]);
    let now = await look();
    while (now.status === "running") {
      const repo = now.working.at(-1) ?? "";
      expect(now.working.length).toBeGreaterThan(0);
      expect(now.working.length).toBeLessThanOrEqual(concurrentRuns);
      await Promise.all([
        end({ [repo]: fates[Number(repo.slice(1))] ?? "ready" }, 2),
        tick(parts, "c"),
        tick(parts, "c"),
      ]);
      now = await look();
    }
    expect(now.costUsd).toBeLessThanOrEqual(9);
    expect(await runs()).toHaveLength(fates.length - now.counts.pending);
  });
  await fc.assert(property, { seed: 10, numRuns: 6 });
});
