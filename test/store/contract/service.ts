import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import type { Arrival, Job } from "../../../src/ports/agenda.js";
import { DAY, HOUR, postedFinding } from "../../support/history.js";
import { published } from "../../support/scripted-workflow.js";
import { live, MINUTE, type Open, racing, range, servedRun } from "./scene.js";

const NAME = { kind: "ticket", lane: "hub", key: "acme/shop#1" } as const;
const arrival = (id: number | string, key: string = NAME.key): Arrival => ({
  source: "hub",
  id: String(id),
  jobs: [{ ...NAME, key }],
  sightings: [{ ticketId: NAME.key, accountId: "1", textKey: "k", at: 1 }],
});

export function serviceContract(open: Open): void {
  test("deliveries about one ticket make one job, and a repeat has no effect until it is forgotten", async () => {
    const [{ deliveries, agenda }] = await open();
    const many = range(1500).map((id) => arrival(id));
    expect(await deliveries.record([...many, arrival(0)])).toEqual([...many.map(() => true), false]);
    const due = await agenda.due("ticket", "hub", 10);
    expect(due).toMatchObject([NAME]);
    await agenda.settle(due[0] as Job);

    expect(await deliveries.record([arrival(7)])).toEqual([false]);
    expect(await agenda.get(NAME)).toBeUndefined();
    expect((await deliveries.sightings("hub", NAME.key))[0]?.at).toBe(1);
    await deliveries.forgetBefore(Date.now() + 1);
    expect(await deliveries.sightings("hub", NAME.key)).toEqual([]);
    expect(await deliveries.record(many)).not.toContain(false);
  });

  test("replicas that get the same deliveries in opposite orders take each once", async () => {
    const stores = await open();
    const group = range(600).map((id) => arrival(id, `key${id}`));
    const answers = await racing(stores, 4, ({ deliveries }, index) =>
      deliveries.record(index % 2 ? group : group.toReversed()),
    );
    expect(answers.flat().filter(Boolean)).toHaveLength(600);
    expect(await stores[0].agenda.due("ticket", "hub", 999)).toHaveLength(600);
  });

  test("a delivery with a huge id or hint does not fail its group", async () => {
    const [{ deliveries, agenda }] = await open();
    const huge = randomBytes(8000).toString("hex");
    expect(await deliveries.record([arrival(huge, huge), arrival(huge), arrival(1)])).toEqual([true, false, true]);
    expect(await agenda.due("ticket", "hub", 9)).toMatchObject([NAME]);
  });

  test("a job that is asked for while it is being done is neither removed nor put off", async () => {
    const [{ agenda }] = await open();
    await agenda.add([NAME]);
    const job = (await agenda.get(NAME)) as Job;
    await agenda.add([NAME]);
    await agenda.settle(job);
    await agenda.settle(job, { at: Date.now() + HOUR, failures: 1 });
    const [again] = await agenda.due("ticket", "hub", 10);
    expect(again).toMatchObject({ ...NAME, failures: 1 });
    await agenda.settle(again as Job, { at: Date.now() + HOUR + 0.5, failures: 2 });
    expect(await agenda.due("ticket", "hub", 10)).toEqual([]);
  });

  test("a slow process cannot remove a later job of the same name", async () => {
    const [{ agenda }, slow] = await open();
    await agenda.add([NAME]);
    const job = (await slow.agenda.get(NAME)) as Job;
    await agenda.settle(job);
    await agenda.add([NAME]);
    await slow.agenda.settle(job);
    expect(await agenda.get(NAME)).toBeDefined();
  });

  test("a served run asks for its own jobs, and the queue sees its pull request and a cancellation", async () => {
    const [store] = await open();
    await live(store, servedRun("a1"), published(1));
    expect(await store.agenda.dueRuns()).toMatchObject([{ id: "a1", hasPullRequest: true, isCancelled: false }]);
    await store.inbox.post("a1", { id: "stop", signal: { type: "cancel", by: "dana" } });
    expect(await store.agenda.dueRuns()).toMatchObject([{ forge: "work", isCancelled: true }]);
    expect(await store.agenda.due("status", "work", 9)).toMatchObject([{ key: "acme/shop#1" }]);
  });

  test("a session lasts until it expires or is closed", async () => {
    const [{ sessions }, other] = await open();
    const person = { name: "dana", groups: ["a"] };
    await sessions.open("old", person, Date.now() - 1);
    await sessions.open("new", person, Date.now() + MINUTE + 0.5);
    expect([await other.sessions.get("old"), await other.sessions.get("new")]).toEqual([undefined, person]);
    await other.sessions.close("new");
    expect(await sessions.get("new")).toBeUndefined();
  });

  test("findings are replaced, filtered and tallied by day, and remarks are spent once", async () => {
    const stores = await open();
    const [{ reviews }] = stores;
    const rated = (id: string, fate: "addressed" | "dismissed", ratedAt: number) =>
      postedFinding(id, "Acme/shop", { fate, ratedAt });
    const all = [rated("a", "addressed", DAY + 1), rated("b", "dismissed", DAY + 2), rated("c", "addressed", 3 * DAY)];
    await racing(stores, 4, (store, index) => store.reviews.save(index % 2 ? all : all.toReversed()));
    const forge = { name: "work", path: "acme/SHOP" };
    expect(await reviews.findings({ forge, number: 7, fate: "addressed", limit: 9 })).toMatchObject([
      { id: "c" },
      { id: "a" },
    ]);
    expect(await reviews.findings({ idPrefix: "b", limit: 9 })).toEqual([all[1]]);
    expect(await reviews.tallies({}, 0)).toMatchObject([
      { day: DAY, useful: 1, rated: 2 },
      { day: 3 * DAY, rated: 1 },
    ]);

    const remarks = range(3).map((at) => ({ id: `m${at}`, forge, pullRequest: 7, by: "dana", text: "No.", at }));
    await racing(stores, 3, (store, index) => store.reviews.addRemarks(index % 2 ? remarks : remarks.toReversed()));
    await reviews.spendRemarks(["m1"]);
    expect(await reviews.remarks(forge, 9)).toMatchObject([{ id: "m2" }, { id: "m0" }]);
  });
}
