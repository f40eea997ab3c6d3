import { expect, test } from "vitest";
import type { Job } from "../../../src/ports/agenda.js";
import { alive, leased, MINUTE, type Open, racing, range, servedRun } from "./scene.js";

export function fleetContract(open: Open): void {
  test("of many that want a free, expired or dead holder's claim, one gets it", async () => {
    const stores = await open();
    const [{ fleet }] = stores;
    const winners = async (prefix: string, isGone: (holder: string) => boolean) => {
      const taken = await racing(stores, 9, (store, n) => store.fleet.claims.take("duty", prefix + n, MINUTE, isGone));
      return taken.flatMap((isTaken, n) => (isTaken ? prefix + n : []));
    };
    const first = await winners("a", alive);
    expect(await fleet.claims.renew(["duty", "other"], first[0] ?? "", -1)).toEqual(["duty"]);
    const second = await winners("b", alive);
    const third = await winners("c", (holder) => holder.startsWith("b"));
    expect([first.length, second.length, third.length]).toEqual([1, 1, 1]);
    await fleet.claims.release(["duty"], first[0] ?? "");
    expect(await winners("d", alive)).toEqual([]);
  });

  test("a turn is granted under a claim, and only its taker ends it and settles its job", async () => {
    const [store] = await open();
    const { claims, turns } = store.fleet;
    await leased(store, servedRun("a1"));
    await claims.take("dispatch", "one", MINUTE, alive);
    const grant = (holder: string) => turns.grant([{ runId: "a1", queue: "fixes" }], { name: "dispatch", holder });
    await grant("other");
    expect(await turns.list()).toEqual([]);
    await grant("one");
    await turns.grantLook("a1");
    await turns.called("a1", "fixes", 1.5);
    expect(await turns.take("a1", "fixes", "w1")).toMatchObject({ isTaken: true, isLeased: true, calls: 1 });
    const job = (await store.agenda.get({ kind: "run", lane: "work", key: "a1" })) as Job;
    await turns.end("a1", "w2", { job });
    await turns.handOver("a1", "w2");
    expect(await turns.list()).toMatchObject([{ queue: "fixes", isTaken: true }]);
    await turns.end("a1", "w1", { job });
    expect([await turns.list(), await store.agenda.dueRuns()]).toEqual([[], []]);
  });

  test("workers, outages and request counts are shared", async () => {
    const stores = await open();
    const [{ fleet }, other] = stores;
    const worker = { id: "w1", version: "1", runs: 2, reviews: 3 };
    await fleet.workers.report(worker, MINUTE);
    await fleet.workers.report({ ...worker, id: "killed" }, -1);
    expect(await other.fleet.workers.list()).toEqual([worker]);
    await fleet.workers.leave("w1");
    expect(await other.fleet.workers.list()).toEqual([]);

    const until = Date.now();
    await racing(stores, 6, (store, n) =>
      store.fleet.outages.put("hub", { reason: "down", failures: 1, until: until - n }),
    );
    await fleet.outages.remove("hub", until - 1);
    expect((await fleet.outages.all()).get("hub")?.until).toBe(until);
    const counts = await racing(stores, 9, (store) => store.fleet.countRequest("dana", 5));
    expect(counts.toSorted()).toEqual(range(9).map((n) => n + 1));
    expect(await fleet.countRequest("dana", 6)).toBe(1);
  });
}
