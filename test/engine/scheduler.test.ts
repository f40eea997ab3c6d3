import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { type ServiceSettings, serviceSettings } from "../../src/config/service-settings.js";
import type { Charge } from "../../src/domain/conversation.js";
import type { JournalEvent } from "../../src/domain/journal.js";
import { RemoteError } from "../../src/domain/remote-error.js";
import type { Run } from "../../src/domain/run.js";
import { thisHolder } from "../../src/engine/holder.js";
import { startScheduler } from "../../src/engine/scheduler.js";
import { openSqliteStore } from "../../src/store/sqlite.js";
import { temporaryFolder } from "../support/folders.js";
import { newRun } from "../support/runs.js";
import {
  ended,
  endless,
  published,
  type Script,
  SILENT,
  scriptedDrive,
  WORKING,
} from "../support/scripted-workflow.js";

const eventually = <Value>(check: () => Value | Promise<Value>) => vi.waitFor(check, { timeout: 60_000, interval: 10 });
const DONE = [ended("ready_for_review")];
const REPLY: JournalEvent = { type: "model_replied", model: "m", message: { role: "assistant", text: "", calls: [] } };

function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

async function queue() {
  const store = await openSqliteStore(join(temporaryFolder(), "state.db"));
  onTestFinished(() => store.close());
  return {
    store,
    /** A run's repository is the first letter of its id. */
    async add(ids: string, forge = "hub") {
      for (const id of ids.split(" ")) {
        const repo = id.charAt(0);
        const request = { repo, requestedBy: "tester", served: true, forge: { name: forge, path: repo } };
        await store.runs.create({ ...newRun(id), request });
      }
    },
    start(script: Script, given: Partial<ServiceSettings> = {}) {
      const settings = serviceSettings.parse({ retrySeconds: 0.02, shutdownSeconds: 0, ...given });
      const redact = (text: string) => text.replace("hunter2", "[redacted]");
      const drive = scriptedDrive(store, script);
      const scheduler = startScheduler({ store, settings, observer: SILENT, tickMs: 10, drive, redact, log() {} });
      onTestFinished(() => scheduler.stop());
      return scheduler;
    },
    reaches: (id: string, state: Partial<Run>) =>
      eventually(async () => expect(await store.runs.get(id)).toMatchObject(state)),
  };
}

test("repositories take turns, and a run that is not served is left alone", async () => {
  const { store, add, start, reaches } = await queue();
  await store.runs.create(newRun("local"));
  await add("a1 a2 a3 b1 b2 c1");
  const order: string[] = [];
  start({ work: ({ run }) => (order.push(run.id) ? DONE : []) }, { concurrentRuns: 1 });
  await reaches("a3", { status: "ended" });
  expect(order).toEqual(["a1", "b1", "c1", "a2", "b2", "a3"]);
});

test("reviews wait neither for fixes nor for the limit on pull requests, and have a limit of their own", async () => {
  const { store, add, start, reaches } = await queue();
  await add("a1 a2");
  for (const id of ["r1", "r2", "r3"]) {
    const request = { repo: "a", requestedBy: "tester", served: true, forge: { name: "hub", path: "a" } };
    await store.runs.create({ ...newRun(id), kind: "review", request });
  }
  const limits = { concurrentRuns: 1, concurrentReviews: 1, openPullRequests: 1 };
  const scheduler = start({ work: ({ run }, signal) => (run.id === "r1" ? DONE : endless(signal)) }, limits);
  await reaches("r1", { status: "ended" });
  await eventually(async () => expect(await scheduler.health()).toMatchObject({ running: 2, queued: 2 }));
});

test("a full queue holds back neither a look nor a cancellation, but does hold the work that a look finds", async () => {
  const { store, add, start, reaches } = await queue();
  const worked: string[] = [];
  await add("a1 b1 c1");
  const script: Script = {
    work: ({ run }, signal) => (worked.push(run.id) && run.id === "a1" ? published(1) : endless(signal)),
    look: () => [WORKING],
  };
  const scheduler = start(script, { concurrentRuns: 1 });
  await eventually(() => expect(worked).toEqual(["a1", "b1"]));

  await store.agenda.wake("a1");
  await store.inbox.post("c1", { id: "1", signal: { type: "cancel", by: "tester" } });
  await reaches("c1", { finalStatus: "abandoned" });
  await eventually(async () => expect(await scheduler.health()).toEqual({ queued: 1, running: 1, paused: [] }));
  await reaches("a1", { status: "active", stage: "work" });
  expect(worked).toEqual(["a1", "b1"]);
});

test("a repository at its limit of pull requests waits until one ends", async () => {
  const { store, add, start, reaches } = await queue();
  await add("a1 a2 b1");
  const scheduler = start({ work: () => published(1), look: () => DONE }, { openPullRequests: 1 });
  await reaches("a1", { status: "following" });
  await reaches("b1", { status: "following" });
  expect(await scheduler.health()).toMatchObject({ queued: 1, paused: [{ cause: "open_pull_requests" }] });
  await store.agenda.wake("a1");
  await reaches("a2", { status: "following" });
});

test("the day's spend stops new work, across a restart", async () => {
  const { add, start, reaches } = await queue();
  await add("a1 a2 a3");
  const script: Script = {
    work: () => [{ type: "model_charged", charge: { costUsd: 3, usage: {} } as Charge }, ...DONE],
  };
  const first = start(script, { concurrentRuns: 1, dailyUsd: 5 });
  await reaches("a2", { status: "ended" });
  await first.stop();
  const second = start(script, { dailyUsd: 5 });
  expect(await second.health()).toMatchObject({ queued: 1, running: 0, paused: [{ cause: "daily_spend" }] });
  await second.stop();
  start(script, { dailyUsd: 7 });
  await reaches("a3", { status: "ended" });
});

test("a wake that comes while the run is driven causes another drive", async () => {
  const { store, add, start, reaches } = await queue();
  await add("a1");
  start({ work: () => store.agenda.wake("a1").then(() => published(1)), look: () => DONE });
  await reaches("a1", { status: "ended" });
});

test("a provider's outage pauses the queue", async () => {
  const { add, start, reaches } = await queue();
  await add("a1 b1");
  const scheduler = start({ work: () => [ended("blocked", "rate_limited")] }, { concurrentRuns: 1, retrySeconds: 600 });
  await reaches("a1", { finalStatus: "blocked" });
  await eventually(async () =>
    expect(await scheduler.health()).toMatchObject({ queued: 1, running: 0, paused: [{ cause: "provider" }] }),
  );
});

test("every run goes on after a provider's outage, however long", async () => {
  const { add, start, reaches } = await queue();
  await add("a1 b1 c1");
  let calls = 0;
  const scheduler = start({ work: () => (++calls <= 7 ? [ended("blocked", "unavailable")] : [REPLY, ...DONE]) });
  for (const id of ["a1", "b1", "c1"]) await reaches(id, { finalStatus: "ready_for_review" });
  expect(calls).toBe(10);
  expect((await scheduler.health()).paused).toEqual([]);
});

test.each<[string, Script["work"]]>([
  ["blocks a run", () => [ended("blocked", "forge_unavailable")]],
  ["is thrown", () => Promise.reject(new RemoteError("unavailable", "It is down."))],
])("a forge's outage that %s delays only that forge's work", async (_, fail) => {
  const { add, start, reaches } = await queue();
  await add("a1 a2", "down");
  await add("b1 b2", "up");
  const tried: string[] = [];
  const work: Script["work"] = (held, signal) =>
    tried.push(held.run.id) && held.run.id < "b" ? fail(held, signal) : DONE;
  const scheduler = start({ work }, { concurrentRuns: 1, retrySeconds: 600 });
  await reaches("b2", { status: "ended" });
  expect(tried).toEqual(["a1", "b1", "b2"]);
  expect((await scheduler.health()).paused).toMatchObject([{ cause: "forge" }]);
});

test("a run that keeps throwing is parked with the reason, and can be retried", async () => {
  const { store, add, start, reaches } = await queue();
  await add("a1");
  let tries = 0;
  start({ work: () => (++tries <= 5 ? Promise.reject(new TypeError("No hunter2 here")) : DONE) });
  await reaches("a1", { status: "ended", finalStatus: "blocked", reason: "No [redacted] here" });
  expect(tries).toBe(4);
  await eventually(async () => expect(await store.agenda.get({ kind: "run", lane: "hub", key: "a1" })).toBeUndefined());
  await store.inbox.post("a1", { id: "1", signal: { type: "retry", by: "tester" } });
  await reaches("a1", { finalStatus: "ready_for_review" });
});

test("stopping lets a step finish, starts no other, and leaves the run for the next start", async () => {
  const { store, add, start, reaches } = await queue();
  await add("a1");
  const [begun, step] = [gate(), gate()];
  const work = async () => {
    begun.open();
    await step.opened;
    return [WORKING];
  };
  const scheduler = start({ work }, { shutdownSeconds: 600 });
  await begun.opened;
  const stopped = scheduler.stop();
  step.open();
  await stopped;
  expect(await store.journals.read("a1")).toMatchObject([WORKING]);
  start({ work: () => DONE });
  await reaches("a1", { status: "ended" });
});

test("a run whose process was killed goes on without waiting for its lease", async () => {
  const { store, add, start, reaches } = await queue();
  await add("a1");
  await store.leases.acquire("a1", `${thisHolder()}0`, 3_600_000, () => false);
  start({ work: () => DONE });
  await reaches("a1", { status: "ended" });
});
