import { readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { Client, Connection } from "@temporalio/client";
import { historyToJSON } from "@temporalio/common/lib/proto-utils";
import { Worker } from "@temporalio/worker";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { composeServices } from "../../src/app/compose/compose.js";
import { createCallerLimit } from "../../src/app/requests/rate-limit.js";
import { diagnoseFleet } from "../../src/app/setup/diagnose-fleet.js";
import { moveState } from "../../src/app/state/copy-state.js";
import type { Charge } from "../../src/domain/conversation.js";
import { TURN_SIGNAL, workflowIdOf } from "../../src/engine/temporal/names.js";
import { readWorkflowBundle } from "../../src/engine/temporal/worker.js";
import { launch } from "../support/command-line.js";
import { type Postgres, startPostgres } from "../support/postgres.js";
import { newRun } from "../support/runs.js";
import { ended, endless, published, type Script, WORKING } from "../support/scripted-workflow.js";
import { startTemporal, type Temporal } from "../support/temporal.js";
import { queueSuite } from "./queue-suite.js";
import { type Backend, engineScene, eventually, gate } from "./scene.js";
import { startTlsProxy } from "./tls-proxy.js";
import { workflowSuite } from "./workflow-suite.js";

const DONE = [ended("ready_for_review")];
const HISTORY = new URL("history.json", import.meta.url);
let postgres: Postgres;
let temporal: Temporal;
let client: Client;

beforeAll(async () => {
  [postgres, temporal] = await Promise.all([startPostgres(), startTemporal()]);
  client = new Client({ connection: Connection.lazy({ address: temporal.address }) });
});
afterAll(() => Promise.all([client?.connection.close(), postgres?.stop(), temporal?.stop()]));

const workflowOf = (runId: string) => client.workflow.getHandle(workflowIdOf(runId));

const fleet: Backend = async () => {
  const url = await postgres.newDatabase();
  // The next test's runs have the same ids. Most of the workflows have ended, or never began.
  onTestFinished(async () => {
    const runs = await postgres.query<{ id: string }>(url, "select id from runs");
    await Promise.allSettled(runs.map(({ id }) => workflowOf(id).terminate()));
  });
  return { PULLWRIGHT_POSTGRES_URL: url, PULLWRIGHT_TEMPORAL_ADDRESS: temporal.address };
};

describe("like the embedded engine", () => {
  queueSuite(fleet);
  workflowSuite(fleet);
});

test("a history holds ids, signals and timers, and nothing of a ticket or an error", async () => {
  const { store, start, reaches, logged } = await engineScene(fleet);
  const run = newRun("a1");
  const request = { repo: "/private-repository", requestedBy: "private-person", served: true };
  await store.runs.create({ ...run, request, ticket: { ...run.ticket, title: "private", body: "private" } });
  vi.spyOn(store.fleet.turns, "take").mockRejectedValueOnce(new Error("private code"));
  let looks = 0;
  await start({ work: () => published(1), look: () => (++looks < 2 ? [] : DONE), lookMs: 500 });
  await reaches("a1", { status: "ended" });
  await workflowOf("a1").result();

  const history = await workflowOf("a1").fetchHistory();
  const text = historyToJSON(history);
  const payloads = [...text.matchAll(/"data": ?"([^"]*)"/g)].map(([, data = ""]) => atob(data));
  expect(logged.join()).toContain("private code");
  expect(text).toContain("TurnFailed");
  expect(text).toContain("timerFiredEventAttributes");
  expect(text + payloads.join()).not.toContain("private");
  expect(payloads).toContain('"a1"');
  for (const payload of payloads) expect(payload).toMatch(/^("(a1|fixes|looks)"|\d+|\{"kind":"\w+"(,"ms":\d+)?\})$/);
  if (process.env.RECORD_HISTORY) writeFileSync(HISTORY, text.replaceAll(hostname(), "host"));
});

test("a history that an earlier release recorded still replays", async () => {
  const history = JSON.parse(readFileSync(HISTORY, "utf8"));
  const replay = Worker.runReplayHistory({ workflowBundle: await readWorkflowBundle() }, history, workflowIdOf("a1"));
  await expect(replay).resolves.toBeUndefined();
});

test("replicas and workers share the limits, and each takes over from another", async () => {
  const { services, store, add, serve, join, reaches } = await engineScene(fleet);
  await add("a1 a2 a3 a4");
  const [first, second] = [
    await serve(undefined, { openPullRequests: 2 }),
    await serve(undefined, { openPullRequests: 2 }),
  ];
  expect(await second.health()).toMatchObject({ queued: 4, depth: { fix: 4 }, paused: [{ cause: "fleet" }] });

  const working: string[] = [];
  const step = gate();
  const work: Script["work"] = async ({ run }) => (working.push(run.id) && (await step.opened)) || [WORKING];
  const draining = await join({ work }, { shutdownSeconds: 600 });
  await eventually(async () =>
    expect(await second.health()).toMatchObject({ queued: 2, running: 2, depth: { fix: 2 } }),
  );
  await eventually(() => expect(working).toHaveLength(2));
  await join({ work: () => published(1), look: () => DONE });
  const drained = Promise.all([draining.stop(), first.stop()]);
  step.open();
  await drained;
  await reaches("a1", { status: "following" });
  await reaches("a2", { status: "following" });
  expect(working.sort()).toEqual(["a1", "a2"]);
  await store.agenda.wake("a1");
  await reaches("a3", { status: "following" });
  expect(await store.runs.get("a4")).toMatchObject({ stage: "admit" });

  vi.spyOn(Date, "now").mockReturnValue(Date.now());
  const [one, other] = [createCallerLimit(services, 1), createCallerLimit(services, 1)];
  const waits = [await one("ana"), await other("ana"), await other("ben")];
  vi.restoreAllMocks();
  expect(waits.map((seconds) => seconds > 0)).toEqual([false, true, false]);
});

test("a run that waits on a laptop goes on under Temporal, once its state is moved", async () => {
  const laptop = await engineScene(async () => ({}));
  await laptop.add("a1");
  const embedded = await laptop.start({ work: () => published(1), lookMs: 500 });
  await laptop.reaches("a1", { status: "following" });
  await embedded.stop();
  await laptop.services.close();

  const { variables, start, reaches } = await engineScene(fleet);
  const moving = await composeServices({ variables: { ...variables, PULLWRIGHT_HOME: laptop.services.home } });
  await moveState(moving, new AbortController().signal).finally(moving.close);
  await start({ work: () => [], look: () => DONE });
  await reaches("a1", { status: "ended" });
  await expect(workflowOf("a1").result()).resolves.toBeUndefined();
});

test("a run at work stops when the fleet's money is spent", async () => {
  const { add, start, reaches } = await engineScene(fleet);
  await add("a1 b1");
  const begun = gate();
  const work: Script["work"] = async ({ run }) => {
    if (run.id === "a1") return begun.opened.then(() => [{ type: "model_charged", charge }, ...DONE]);
    begun.open();
    return new Promise((resolve) => setTimeout(resolve, 100, []));
  };
  const charge = { costUsd: 5, usage: {} } as Charge;
  const { health } = await start({ work }, { dailyUsd: 5 });
  await reaches("a1", { status: "ended" });
  await eventually(async () => expect(await health()).toMatchObject({ queued: 1, running: 0, depth: { fix: 0 } }));
});

test("a long history starts anew, and a workflow that is lost is made good from the store", async () => {
  const { store, add, start, reaches } = await engineScene(fleet, { fleet: { leaseSeconds: 2 } });
  await add("a1");
  let [looks, isLost] = [0, true];
  const begun = gate();
  const look: Script["look"] = (_, signal) => {
    // A history's length is judged between two turns.
    if (++looks === 1) return [];
    begun.open();
    return isLost ? endless(signal) : DONE;
  };
  const first = await start({ work: () => published(1) });
  await reaches("a1", { status: "following" });
  await first.stop();
  const { runId: before } = await workflowOf("a1").describe();
  for (let sent = 0; sent < 200; sent++) await workflowOf("a1").signal(TURN_SIGNAL, "looks", 2000);

  await store.agenda.wake("a1");
  await start({ work: () => DONE, look, lookMs: 1 });
  await begun.opened;
  expect((await client.workflow.getHandle(workflowIdOf("a1"), before).describe()).status.name).toBe("CONTINUED_AS_NEW");
  isLost = false;
  await workflowOf("a1").terminate();
  await reaches("a1", { status: "ended" });
});

test("with mutual TLS and an API key, what is asked while Temporal is out of reach is done once it is back", async () => {
  const proxy = await startTlsProxy(temporal.address, "the-key-of-this-fleet");
  const { services, variables, add, serve, join, reaches } = await engineScene(fleet, {}, proxy.variables);
  const service = await serve();
  await join({ work: ({ run }, signal) => (run.id === "a1" ? DONE : endless(signal)) });
  expect((await diagnoseFleet(services)).map(({ status }) => status)).toEqual(["ok", "ok", "ok"]);
  const host = { ...services.host, variables: { PULLWRIGHT_TEMPORAL_API_KEY: "another" } };
  expect((await diagnoseFleet({ ...services, host })).at(-1)?.detail).toContain("refuses access");

  await proxy.close();
  await add("a1 b1");
  await eventually(async () => expect((await service.health()).paused).toMatchObject([{ cause: "fleet" }]));
  expect((await diagnoseFleet(services)).at(-1)).toMatchObject({ subject: "temporal", status: "problem" });
  const cancel = launch(["runs", "cancel", "b1", "--json"], { home: variables.PULLWRIGHT_HOME, variables });
  await eventually(() => expect(cancel.output.stderr).toContain("A worker takes it from here"));
  await proxy.listen();
  await reaches("a1", { status: "ended" });
  expect((await cancel.ended).json).toMatchObject({ finalStatus: "abandoned" });
});
