import fc from "fast-check";
import { expect, test } from "vitest";
import { checkAudit } from "../../../src/app/audit/check.js";
import type { JournalEvent } from "../../../src/domain/journal.js";
import { DAY, stopped } from "../../support/history.js";
import { newRun } from "../../support/runs.js";
import { live, type Open, RETRY, racing, range, servedRun } from "./scene.js";

const AWKWARD = ["\0", "\ud83d", "\udc00", "😀", "\\u0000", "'", "%", "_", "\\", "İ", "$1", "?"];
const awkwardText = fc.string({ unit: fc.constantFrom(...AWKWARD), minLength: 1 });

export const saved = (blob: string): JournalEvent => ({
  type: "checkpoint_saved",
  changes: [{ path: "a", mode: "100644", blob }],
});

export function contentContract(open: Open): void {
  test("any text comes back as it went in, and the chain still holds", async () => {
    const [store] = await open();
    let count = 0;
    const roundTrip = fc.asyncProperty(awkwardText, async (text) => {
      const id = `r${count++}`;
      const run = { ...newRun(id), ticket: { ...newRun(id).ticket, title: text, body: text } };
      await live(store, run, [{ type: "run_ended", finalStatus: "blocked", reason: text }]);
      await store.inbox.post(id, { id: text, signal: { ...RETRY, by: text } });
      await store.notes.put(text, { text });
      await store.cache.put(text, [text]);
      await store.audit.record({ by: text, action: "test", target: text });
      expect((await store.runs.get(id))?.ticket).toEqual(run.ticket);
      expect(await store.journals.read(id)).toMatchObject([{ reason: text }]);
      expect(await store.inbox.pending(id)).toMatchObject([{ signal: { by: text } }]);
      expect([await store.notes.get(text), await store.cache.get(text)]).toEqual([{ text }, [text]]);
      const arrival = { source: id, id: text, jobs: [], sightings: [] };
      expect(await store.deliveries.record([arrival, arrival])).toEqual([true, false]);
      expect(await store.facts.count({ search: `${id} ${text}` })).toBeGreaterThan(0);
    });
    await fc.assert(roundTrip, { seed: 1, numRuns: 15, examples: [[AWKWARD.join(" ")]] });
    expect((await checkAudit(store)).problems).toEqual([]);
  });

  test("blobs keep every byte, and a missing one is an error", async () => {
    const stores = await open();
    const [{ blobs }] = stores;
    for (const content of [Buffer.from([0, 0x99, 0xff, 13, 10]), Buffer.alloc(0), Buffer.alloc(1 << 20, "ab")]) {
      const [digest = ""] = await racing(stores, 3, (store) => store.blobs.put(content));
      expect(content.equals(await blobs.get(digest))).toBe(true);
    }
    await expect(blobs.get("0".repeat(64))).rejects.toMatchObject({ kind: "store" });
  });

  test("runs are searched in any letter case with no wildcard, and paged without gaps", async () => {
    const [store] = await open();
    const titles = { a: "ÉCLAIR 100%", b: "éclair_1", c: "eclair 1001" };
    for (const [id, title] of Object.entries(titles)) {
      await store.runs.create({
        ...servedRun(id, id === "b" ? "Zed/b" : "acme/a"),
        ticket: { ...newRun(id).ticket, title },
      });
    }
    const { facts } = store;
    const found = async (search: string) => (await facts.list({ search, limit: 9 })).map(({ id }) => id);
    expect([await found("Éclair"), await found("100%"), await found("r_1")]).toEqual([["b", "a"], ["a"], ["b"]]);
    const [first] = await facts.list({ limit: 1 });
    const before = { id: first?.id ?? "", createdAt: first?.facts.createdAt ?? 0 };
    expect(await facts.list({ before, limit: 9 })).toMatchObject([{ id: "b", interrupted: false }, { id: "a" }]);
    expect([await facts.count({ kind: "fix" }), await facts.count({ repos: [] })]).toEqual([3, 0]);
    expect(await facts.repositories()).toEqual(["https://git.example/Zed/b.git", "https://git.example/acme/a.git"]);
    expect(await facts.changedSince(0)).toHaveLength(3);
  });

  test("a hand-back waits for nobody once its ticket has a new run", async () => {
    const [store] = await open();
    const dry = { ...newRun("dry"), request: { ...newRun("dry").request, dryRun: "shadow" } } as const;
    const phases = async () => (await store.facts.list({ limit: 9 })).map(({ id, phase }) => `${id} ${phase}`).sort();
    for (const run of [newRun("a"), servedRun("b"), servedRun("c", "acme/other"), dry]) {
      await live(store, run, [stopped("needs_human")]);
    }
    expect(await store.facts.count({ phases: ["needs_answer"] })).toBe(3);

    await store.runs.create(newRun("d"));
    await store.runs.create({ ...servedRun("e"), ticket: { ...newRun("e").ticket, title: "Edited" } });
    expect(await phases()).toEqual(["a superseded", "b superseded", "c needs_answer", "d queued", "e queued"]);
    await live(store, newRun("a"), [stopped("needs_human")]);
    expect(await phases()).toContain("a needs_answer");
  });

  test("retention, run by several at once, removes what is old and keeps what an open run needs", async () => {
    const stores = await open();
    const [store] = stores;
    const [needed, unneeded] = [await store.blobs.put(Buffer.from("kept")), await store.blobs.put(Buffer.from("old"))];
    const pack = await store.blobs.put(Buffer.from("uncommitted work"));
    const request = { ...newRun("open").request, review: { headCommit: "c0ffee", pack, trust: "trusted" } } as const;
    await live(store, { ...newRun("open"), request }, [saved(needed)]);
    await live(store, newRun("ended"), [saved(unneeded), stopped("needs_human")]);
    await store.cache.put("key", 1);
    const later = Date.now() + DAY;
    expect(await store.audit.endedBefore(later, 9)).toEqual(["ended"]);
    expect((await racing(stores, 3, ({ audit }) => audit.expire("ended"))).filter(Boolean)).toHaveLength(1);
    await racing(stores, 3, ({ audit }) => audit.forgetBefore(later));
    await store.cache.forgetBefore(later);

    expect(await store.journals.read("ended")).toEqual([]);
    expect(await store.cache.get("key")).toBeUndefined();
    expect(String(await store.blobs.get(pack))).toBe("uncommitted work");
    await expect(store.blobs.get(unneeded)).rejects.toMatchObject({ kind: "store" });
    await expect(store.inbox.post("ended", { id: "late", signal: RETRY })).rejects.toMatchObject({ kind: "usage" });
    expect(await checkAudit(store)).toMatchObject({ intact: true, runs: 2 });
  });

  test("an answer that races with retention is either refused or kept, and its ticket can run again", async () => {
    const [store, other, third] = await open();
    for (const index of range(8)) {
      const id = `r${index}`;
      const run = { ...newRun(id), ticket: { ...newRun(id).ticket, body: id } };
      await live(store, run, [stopped("needs_human")]);
      const posting = () =>
        other.inbox.post(id, { id, signal: RETRY }).then(
          () => true,
          () => false,
        );
      const again = third.runs.create({ ...run, id: `again${index}` }, { supersede: true });
      const [isPosted, isExpired] = await Promise.all([posting(), store.audit.expire(id), again]);
      expect(isPosted).toBe(!isExpired);
      expect(await store.inbox.pending(id)).toHaveLength(Number(isPosted));
      expect((await store.runs.get(`again${index}`))?.ticket.body).toBe(id);
    }
  });
}
