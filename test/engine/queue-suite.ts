import { expect, test } from "vitest";
import type { Charge } from "../../src/domain/conversation.js";
import { WAITING_FOR_CI } from "../../src/domain/follow-events.js";
import type { JournalEvent } from "../../src/domain/journal.js";
import { RemoteError } from "../../src/domain/remote-error.js";
import { thisHolder } from "../../src/engine/holder.js";
import { newRun } from "../support/runs.js";
import { ended, endless, published, type Script, WORKING } from "../support/scripted-workflow.js";
import { type Backend, engineScene, eventually, gate, SECRET } from "./scene.js";

const DONE = [ended("ready_for_review")];
const REPLY: JournalEvent = { type: "model_replied", model: "m", message: { role: "assistant", text: "", calls: [] } };

/** What the queue must do under every engine. */
export function queueSuite(backend: Backend) {
  test("repositories take turns, and a run that is not served is left alone", async () => {
    const { store, add, start, reaches } = await engineScene(backend);
    await store.runs.create(newRun("local"));
    await add("a1 a2 a3 b1 b2 c1");
    const order: string[] = [];
    await start({ work: ({ run }) => (order.push(run.id) ? DONE : []) }, { concurrentRuns: 1 });
    await reaches("a3", { status: "ended" });
    expect(order).toEqual(["a1", "b1", "c1", "a2", "b2", "a3"]);
  });

  test("reviews wait neither for fixes nor for the limit on pull requests, and have a limit of their own", async () => {
    const { add, start, reaches } = await engineScene(backend);
    await add("a1 a2");
    await add("a3 a4 a5", "hub", "review");
    const limits = { concurrentRuns: 1, concurrentReviews: 1, openPullRequests: 1 };
    const scheduler = await start({ work: ({ run }, signal) => (run.id === "a3" ? DONE : endless(signal)) }, limits);
    await reaches("a3", { status: "ended" });
    await eventually(async () => expect(await scheduler.health()).toMatchObject({ running: 2, queued: 2 }));
  });

  test("a full queue holds back neither a look nor a cancellation, but does hold the work that a look finds", async () => {
    const { store, add, start, reaches } = await engineScene(backend);
    const worked: string[] = [];
    await add("a1 b1 c1");
    const script: Script = {
      work: ({ run }, signal) => (worked.push(run.id) && run.id === "a1" ? published(1) : endless(signal)),
      look: () => [WORKING],
    };
    const scheduler = await start(script, { concurrentRuns: 1 });
    await eventually(() => expect(worked).toEqual(["a1", "b1"]));

    await store.agenda.wake("a1");
    await store.inbox.post("c1", { id: "1", signal: { type: "cancel", by: "tester" } });
    await reaches("c1", { finalStatus: "abandoned" });
    await eventually(async () => expect(await scheduler.health()).toMatchObject({ queued: 1, running: 1, paused: [] }));
    await reaches("a1", { status: "active", stage: "work" });
    expect(worked).toEqual(["a1", "b1"]);
  });

  test("a repository at its limit of pull requests waits until one ends", async () => {
    const { store, add, start, reaches } = await engineScene(backend);
    await add("a1 a2 b1");
    const scheduler = await start({ work: () => published(1), look: () => DONE }, { openPullRequests: 1 });
    await reaches("a1", { status: "following" });
    await reaches("b1", { status: "following" });
    await eventually(async () =>
      expect(await scheduler.health()).toMatchObject({
        queued: 1,
        paused: [{ cause: "open_pull_requests" }],
        depth: { fix: 0 },
      }),
    );
    await store.agenda.wake("a1");
    await reaches("a2", { status: "following" });
  });

  test("a dry run opens no pull request, so it does not wait for their limit", async () => {
    const { store, add, start, reaches } = await engineScene(backend);
    await add("a1");
    await start({ work: ({ run }) => (run.request.dryRun ? DONE : published(1)) }, { openPullRequests: 1 });
    await reaches("a1", { status: "following" });
    const forge = { name: "hub", path: "a" };
    const request = { repo: "a", requestedBy: "tester", served: true, forge, dryRun: "campaign" } as const;
    await store.runs.create({ ...newRun("a2"), request });
    await reaches("a2", { status: "ended" });
  });

  test("the day's spend stops new work, across a restart", async () => {
    const { add, start, reaches } = await engineScene(backend);
    await add("a1 a2 a3");
    const script: Script = {
      work: () => [{ type: "model_charged", charge: { costUsd: 3, usage: {} } as Charge }, ...DONE],
    };
    const first = await start(script, { concurrentRuns: 1, dailyUsd: 5 });
    await reaches("a2", { status: "ended" });
    await first.stop();
    const second = await start(script, { dailyUsd: 5 });
    expect(await second.health()).toMatchObject({ queued: 1, running: 0, paused: [{ cause: "daily_spend" }] });
    await second.stop();
    await start(script, { dailyUsd: 7 });
    await reaches("a3", { status: "ended" });
  });

  test("a wake that comes while the run is driven causes another drive", async () => {
    const { store, add, start, reaches } = await engineScene(backend);
    await add("a1");
    await start({ work: () => store.agenda.wake("a1").then(() => published(1)), look: () => DONE });
    await reaches("a1", { status: "ended" });
  });

  test("a provider's outage pauses the queue", async () => {
    const { add, start, reaches } = await engineScene(backend);
    await add("a1 b1");
    const scheduler = await start(
      { work: () => [ended("blocked", "rate_limited")] },
      { concurrentRuns: 1, retrySeconds: 600 },
    );
    await reaches("a1", { finalStatus: "blocked" });
    await eventually(async () =>
      expect(await scheduler.health()).toMatchObject({ queued: 1, running: 0, paused: [{ cause: "provider" }] }),
    );
  });

  test("every run goes on after a provider's outage, however long", async () => {
    const { add, start, reaches } = await engineScene(backend);
    await add("a1 b1 c1");
    let calls = 0;
    const scheduler = await start({
      work: () => (++calls <= 7 ? [ended("blocked", "unavailable")] : [REPLY, ...DONE]),
    });
    for (const id of ["a1", "b1", "c1"]) await reaches(id, { finalStatus: "ready_for_review" });
    expect(calls).toBe(10);
    expect((await scheduler.health()).paused).toEqual([]);
  });

  test.each<[string, Script["work"]]>([
    ["blocks a run", () => [ended("blocked", "forge_unavailable")]],
    ["is thrown", () => Promise.reject(new RemoteError("unavailable", "It is down."))],
  ])("a forge's outage that %s delays only that forge's work", async (_, fail) => {
    const { add, start, reaches } = await engineScene(backend);
    await add("a1 a2", "down");
    await add("b1 b2", "up");
    const tried: string[] = [];
    const work: Script["work"] = (held, signal) =>
      tried.push(held.run.id) && held.run.id < "b" ? fail(held, signal) : DONE;
    const scheduler = await start({ work }, { concurrentRuns: 1, retrySeconds: 600 });
    await reaches("b2", { status: "ended" });
    expect(tried).toEqual(["a1", "b1", "b2"]);
    expect((await scheduler.health()).paused).toMatchObject([{ cause: "forge" }]);
  });

  test("a run that keeps throwing is parked with the reason, and can be retried", async () => {
    const { store, add, start, reaches } = await engineScene(backend);
    await add("a1");
    let tries = 0;
    await start({ work: () => (++tries <= 5 ? Promise.reject(new TypeError(`No ${SECRET} here`)) : DONE) });
    await reaches("a1", { status: "ended", finalStatus: "blocked", reason: "No [REDACTED:variable] here" });
    expect(tries).toBe(4);
    await eventually(async () =>
      expect(await store.agenda.get({ kind: "run", lane: "hub", key: "a1" })).toBeUndefined(),
    );
    await store.inbox.post("a1", { id: "1", signal: { type: "retry", by: "tester" } });
    await reaches("a1", { finalStatus: "ready_for_review" });
  });

  test("stopping lets a step finish, starts no other, and leaves the run for the next start", async () => {
    const { store, add, start, reaches } = await engineScene(backend);
    await add("a1");
    const [begun, step] = [gate(), gate()];
    const work = async () => {
      begun.open();
      await step.opened;
      return [WORKING];
    };
    const scheduler = await start({ work }, { shutdownSeconds: 600 });
    await begun.opened;
    const stopped = scheduler.stop();
    step.open();
    await stopped;
    expect(await store.journals.read("a1")).toMatchObject([WORKING]);
    await start({ work: () => DONE });
    await reaches("a1", { status: "ended" });
  });

  test("a run whose process was killed goes on without waiting for its lease", async () => {
    const { store, add, start, reaches } = await engineScene(backend);
    await add("a1");
    await store.leases.acquire("a1", `${thisHolder()}0`, 3_600_000, () => false);
    await start({ work: () => DONE });
    await reaches("a1", { status: "ended" });
  });

  test("a run is looked at again when its time has come, and a cancellation cuts a step short", async () => {
    const { store, add, start, reaches } = await engineScene(backend);
    await add("a1");
    const begun = gate();
    let looks = 0;
    const work: Script["work"] = (_, signal) => {
      if (looks === 0) return published(1);
      begun.open();
      return endless(signal);
    };
    await start({ work, look: () => (++looks < 2 ? [] : [WORKING]), lookMs: 100 });
    await begun.opened;
    await store.inbox.post("a1", { id: "1", signal: { type: "cancel", by: "tester" } });
    await reaches("a1", { finalStatus: "abandoned" });
  });

  test("pushes wait while too many branches wait for CI, and the work before them does not", async () => {
    const { store, add, start, reaches } = await engineScene(backend);
    await add("a1 b1 c1");
    const pushed: string[] = [];
    const following = (reason: string): JournalEvent => ({
      type: "run_following",
      finalStatus: "ready_for_review",
      reason,
    });
    const work: Script["work"] = ({ run }) => {
      if (run.stage !== "publish") return [{ type: "stage_entered", stage: "publish" }];
      pushed.push(run.id);
      return [...published(1), following(WAITING_FOR_CI)];
    };
    const scheduler = await start({ work, look: () => [following("CI passed.")] }, { branchesInCi: 2 });
    await eventually(async () =>
      expect(await scheduler.health()).toMatchObject({ queued: 1, running: 0, paused: [{ cause: "ci" }] }),
    );
    expect(pushed).toHaveLength(2);
    const held = ["a1", "b1", "c1"].find((id) => !pushed.includes(id)) as string;
    await reaches(held, { stage: "publish" });
    await store.agenda.wake(pushed[0] as string);
    await reaches(held, { status: "following" });
  });
}
