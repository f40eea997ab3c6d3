import { expect, test } from "vitest";
import { checkAudit } from "../../../src/app/audit/check.js";
import { NEW_RUN } from "../../../src/domain/progress.js";
import { asked, stopped } from "../../support/history.js";
import { newRun } from "../../support/runs.js";
import { published } from "../../support/scripted-workflow.js";
import { alive, leased, live, MINUTE, type Open, RETRY, racing, range, servedRun, warning } from "./scene.js";

export function runContract(open: Open): void {
  test("one key is one run until it is superseded, and both stay listed", async () => {
    const [{ runs }] = await open();
    expect((await runs.create(newRun("a1", "key"))).created).toBe(true);
    expect((await runs.create(newRun("a1", "key"))).created).toBe(false);
    expect(await runs.create(newRun("b2", "key"))).toMatchObject({ created: false, run: { id: "a1" } });
    await runs.create(newRun("c3", "key"), { supersede: true });
    expect((await runs.withKey("key"))?.id).toBe("c3");
    const [newest] = await runs.list({ limit: 1 });
    expect(newest).toMatchObject({ id: "c3", createdAt: expect.any(Number) });
    expect(await runs.list({ before: newest, limit: 9 })).toMatchObject([{ id: "a1" }]);
    expect(await runs.list({ idPrefix: "a", limit: 9 })).toMatchObject([{ id: "a1" }]);
    for (const idPrefix of ["%", "A", "\0"]) expect(await runs.list({ idPrefix, limit: 9 })).toEqual([]);
  });

  test("of many that ask for the same work at once, one creates it", async () => {
    const stores = await open();
    const answers = await racing(stores, 12, ({ runs }, index) => runs.create(newRun(`r${index}`, "key")));
    expect(answers.filter(({ created }) => created)).toHaveLength(1);
    expect(new Set(answers.map(({ run }) => run.id)).size).toBe(1);
    const anew = await racing(stores, 6, ({ runs }, index) =>
      runs.create(newRun(`s${index}`, "key"), { supersede: true }),
    );
    expect(anew.every(({ created }) => created)).toBe(true);
    expect(await checkAudit(stores[0])).toMatchObject({ intact: true, runs: 7, notes: 7 });
  });

  test("runs are listed by repository, status and ticket, with their latest records", async () => {
    const [store] = await open();
    await store.runs.create(newRun("a2"));
    await live(store, servedRun("b1", "Acme/Site"), published(7));
    const outcome = { state: "merged", at: 1, editedByPerson: false, revisionRounds: 0, reviewMs: 0 } as const;
    const reverted = { ...outcome, reverted: { commit: "d", by: "tester", at: 2 } };
    await live(store, newRun("a1"), [
      { type: "plan_set", plan: { summary: "First", files: [] } },
      { type: "plan_set", plan: { summary: "Second", files: ["a.js"] } },
      ...published(1),
      { type: "ci_observed", commit: "c", state: "passed", jobs: [] },
      { type: "outcome_recorded", outcome },
      { type: "outcome_recorded", outcome: reverted },
    ]);
    const { runs } = store;
    expect(await runs.list({ repo: "/repository", statuses: ["active"], limit: 5 })).toMatchObject([{ id: "a2" }]);
    expect(await runs.list({ statuses: [], limit: 5 })).toEqual([]);
    expect(await runs.list({ ticket: { tracker: "work", id: "Acme/Site#1" }, limit: 5 })).toMatchObject([{ id: "b1" }]);
    expect(await runs.records("a1")).toMatchObject({ plan: { files: ["a.js"] }, outcome: reverted });
    expect(await runs.open({ name: "work", path: "acme/SITE" })).toMatchObject([{ pullRequest: { number: 7 } }]);
    expect([...(await runs.openPullRequests()).values()]).toEqual([1]);
  });

  test("a lease holds against the living, and its former holder can no longer write", async () => {
    const [store, { leases }] = await open();
    const lease = await leased(store);
    await store.journals.append(lease, [warning(1)], NEW_RUN);
    expect(await leases.acquire("a1", "second", MINUTE, alive)).toBeUndefined();
    expect(await leases.acquire("a1", "second", MINUTE, (holder) => holder === "first")).toBeDefined();

    for (const stale of [lease, { ...lease }]) {
      await expect(store.journals.append(stale, [warning(2)], NEW_RUN)).rejects.toMatchObject({ kind: "lease_lost" });
    }
    await expect(store.leases.renew(lease, MINUTE)).rejects.toMatchObject({ kind: "lease_lost" });
    await store.leases.release(lease);
    expect(await leases.acquire("a1", "third", MINUTE, alive)).toBeUndefined();
    expect(await store.journals.read("a1")).toEqual([warning(1)]);
  });

  test("of many that want an expired lease, or a dead holder's, one gets it", async () => {
    const stores = await open();
    await stores[0].leases.renew(await leased(stores[0]), -1);
    const first = await racing(stores, 9, ({ leases }) => leases.acquire("a1", "dead", MINUTE, alive));
    const second = await racing(stores, 9, ({ leases }) => leases.acquire("a1", "new", MINUTE, (by) => by === "dead"));
    expect([...first, ...second].filter(Boolean).map((lease) => lease?.epoch)).toEqual([2, 3]);
  });

  test("an append stores everything or nothing", async () => {
    const [store] = await open();
    const lease = await leased(store);
    await store.journals.append(lease, [warning(1)], NEW_RUN);
    await expect(store.journals.append(lease, [warning(2), warning(1)], { ...NEW_RUN, costUsd: 9 })).rejects.toThrow();
    expect(await store.journals.read("a1")).toEqual([warning(1)]);
    expect((await store.runs.get("a1"))?.costUsd).toBe(0);

    await store.journals.append({ ...lease }, [warning(2)], NEW_RUN);
    await store.journals.append(
      lease,
      range(600).map((index) => warning(index + 3)),
      NEW_RUN,
    );
    expect(await store.journals.read("a1", 601)).toEqual([warning(602)]);
    expect(await store.journals.read("a1", Number.MAX_SAFE_INTEGER)).toEqual([]);
    expect(await checkAudit(store)).toMatchObject({ intact: true, entries: 602 });
  });

  test("runs that share a ticket, the day's spend and the audit log lose nothing, even while they are checked", async () => {
    const stores = await open();
    const steps = [asked(0.25), [...asked(0.25), ...published(1)], [stopped("ready_for_review")]];
    const [, checks] = await Promise.all([
      racing(stores, 18, (store, index) => live(store, servedRun(`r${index}`), ...steps)),
      racing(stores, 6, (store) => checkAudit(store)),
      racing(stores, 6, ({ reviews }) => reviews.charge(0.5)),
    ]);
    expect(checks.flatMap(({ problems }) => problems)).toEqual([]);
    expect(await checkAudit(stores[0])).toMatchObject({ intact: true, runs: 18, notes: 54 });
    const days = new Set([Date.now(), Date.now() - MINUTE].map((time) => time - (time % 86_400_000)));
    const spent = await Promise.all([...days].map((day) => stores[0].runs.spentOn(day)));
    expect(spent.reduce((sum, cost) => sum + cost)).toBe(12);
  });

  test("the inbox keeps order, drops duplicates, and empties as the journal takes items", async () => {
    const stores = await open();
    const [{ inbox, journals }] = stores;
    const lease = await leased(stores[0]);
    for (const id of ["z", "a", "z"]) await inbox.post("a1", { id, signal: RETRY });
    await racing(stores, 12, (store, index) => store.inbox.post("a1", { id: `n${index % 6}`, signal: RETRY }));
    const before = await inbox.pending("a1");
    expect(before.map(({ id }) => id[0]).join("")).toBe("zannnnnn");
    await journals.append(lease, [{ type: "signal_received", signalId: "z", signal: RETRY, seq: 1, at: 1 }], NEW_RUN);
    expect(await inbox.pending("a1")).toEqual(before.slice(1));
  });
}
