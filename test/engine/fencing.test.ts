import { expect, onTestFinished, test, vi } from "vitest";
import { driveWorkflow } from "../../src/app/runs/drive-workflow.js";
import { reportingRateLimits } from "../../src/app/service/rate-limits.js";
import { RemoteError } from "../../src/domain/remote-error.js";
import { startDuties } from "../../src/engine/duties.js";
import { startJobRunner } from "../../src/engine/job-runner.js";
import { Outages, rateLimitOn } from "../../src/engine/outages.js";
import type { Connections } from "../../src/ports/connections.js";
import type { Store } from "../../src/ports/store.js";
import { startReceiver } from "../support/receiver.js";
import { createRepository } from "../support/repositories.js";
import { BUGGY_PROJECT } from "../support/scripted-fix.js";
import { SILENT, WORKING } from "../support/scripted-workflow.js";
import { engineScene, eventually, gate } from "./scene.js";

const sqlite = async () => ({});

function replica({ fleet }: Store, leaseMs = 60_000) {
  const duties = startDuties(fleet.claims, leaseMs, () => {});
  onTestFinished(() => duties.stop());
  return duties;
}

test("a process that has lost its run has no effect, in the store or outside it", async () => {
  const hub = await startReceiver();
  const operator = { forges: { hub: { kind: "gitea", url: hub.url } } };
  const { services, store, add } = await engineScene(sqlite, operator, { GITEA_TOKEN: "a-made-up-token" });
  const source = createRepository(BUGGY_PROJECT);
  await add("a1");
  let outcomes: PromiseSettledResult<unknown>[] = [];
  const driving = { observer: SILENT, signal: AbortSignal.any([]), overrides: {} };

  await driveWorkflow(services, "a1", driving, (fenced) => (held) => ({
    async advance() {
      const repository = await fenced.git.open(source.folder);
      const { commit } = await repository.pin();
      const forge = await fenced.connectionsFor({ by: "tester" }).forge("hub");
      const pullRequest = { title: "Fix", body: "", branch: "late", base: "main", draft: false };
      await repository.push({ branch: "early", commit });
      await store.leases.acquire("a1", "another", 60_000, () => true);
      outcomes = await Promise.allSettled([
        repository.push({ branch: "late", commit }),
        forge.repository("a/b").createPullRequest(pullRequest),
        forge.repository("a/b").discussion(1).create("Done", "marker"),
        forge.issues.move("a/b#1", "started"),
        fenced.publisher.publish("a1", pullRequest),
        fenced.store.notes.put("key", 1),
        held.append([WORKING]),
      ]);
      await repository.close();
      return { kind: "done" };
    },
    async close() {},
  }));

  expect(outcomes).toMatchObject(Array(7).fill({ reason: { kind: "lease_lost" } }));
  expect(hub.received).toEqual([]);
  expect(source.git("branch", "--list", "early", "late").trim()).toBe("early");
});

test("replicas share the jobs out, and no job is in two hands", async () => {
  const { store } = await engineScene(sqlite);
  const keys = Array.from({ length: 8 }, (_, index) => String(index));
  await store.agenda.add(keys.map((key) => ({ kind: "ticket", lane: "hub", key })));
  const handled: string[] = [];
  const finish = gate();
  for (const duties of [replica(store), replica(store)]) {
    const handle = (key: string) => {
      handled.push(key);
      return finish.opened.then(() => undefined);
    };
    const parts = { agenda: store.agenda, duties, outages: new Outages(10), tickMs: 10, retryMs: 10, handle };
    const runner = startJobRunner({ ...parts, kind: "ticket", lane: "hub", onDone() {}, log() {} });
    onTestFinished(() => runner.stop());
  }
  await eventually(() => expect(handled).toHaveLength(8));
  finish.open();
  await eventually(async () => expect(await store.agenda.due("ticket", "hub", 1)).toEqual([]));
  expect(handled.sort()).toEqual(keys);
});

test("a rate limit that a campaign meets holds no notification back", async () => {
  const { store } = await engineScene(sqlite);
  const { agenda } = store;
  const parts = { agenda, duties: replica(store), outages: new Outages(10), tickMs: 10, retryMs: 10, lane: "" };
  const limit = new RemoteError("rate_limited", "Slow down.", undefined, Date.now() + 600_000);
  const [refused, sent] = [vi.fn(() => Promise.reject(limit)), vi.fn(async () => undefined)];
  const ended = gate();
  const runners = [
    startJobRunner({ ...parts, kind: "campaign", handle: refused, onDone: ended.open, log() {} }),
    startJobRunner({ ...parts, kind: "notify", handle: sent, onDone() {}, log() {} }),
  ];
  for (const runner of runners) onTestFinished(() => runner.stop());
  await agenda.add([{ kind: "campaign", lane: "", key: "c" }]);
  await ended.opened;
  await agenda.add([{ kind: "notify", lane: "", key: "a1" }]);
  await eventually(() => expect(sent).toHaveBeenCalled());
  expect(refused).toHaveBeenCalledOnce();
});

test("a replica that was silent for too long loses its duties and its jobs", async () => {
  const { store } = await engineScene(sqlite);
  const [frozen, other] = [replica(store), replica(store)];
  const tryBoth = async (duties: typeof frozen) => [await duties.keeps("poll"), await duties.take("job")];
  expect([await tryBoth(frozen), await tryBoth(other)].flat()).toEqual([true, true, false, false]);

  const now = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 61_000);
  onTestFinished(() => now.mockRestore());
  expect(await tryBoth(other)).toEqual([true, true]);
  await expect(frozen.confirm()).rejects.toMatchObject({ kind: "lease_lost" });
  expect(await frozen.keeps("poll")).toBe(false);
  await frozen.release("job");
  await frozen.confirm();
  expect(await frozen.take("job")).toBe(false);
});

test("a rate limit that one process meets is known to the others", async () => {
  const { store } = await engineScene(sqlite);
  const [here, there] = [new Outages(10, store.fleet.outages), new Outages(10, store.fleet.outages)];
  const limit = new RemoteError("rate_limited", "Slow down.", undefined, Date.now() + 600_000);
  const forge = async () => ({ repository: () => ({ pullRequest: () => Promise.reject(limit) }) });
  const connections = reportingRateLimits({ forge } as unknown as Connections, here);
  await expect((await connections.forge("hub")).repository("a/b").pullRequest(1)).rejects.toBe(limit);
  await there.refresh();
  expect(there.get(rateLimitOn("hub"))).toMatchObject({ until: limit.retryAt });
});
