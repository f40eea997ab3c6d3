import { join } from "node:path";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkAudit } from "../../src/app/audit/check.js";
import { effectRecorder } from "../../src/app/audit/effects.js";
import { auditRows } from "../../src/app/audit/export.js";
import { applyRetention } from "../../src/app/audit/retention.js";
import { composeServices } from "../../src/app/compose/compose.js";
import { linkHash } from "../../src/domain/audit.js";
import { holdRun } from "../../src/engine/held-run.js";
import { auditedConnections } from "../../src/policy/audited-ports.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { newRun } from "../support/runs.js";
import { SILENT } from "../support/scripted-workflow.js";

const DAY = 86_400_000;
const warning = (text) => ({ type: "warning_raised", text });
const ended = (finalStatus = "ready_for_review") => ({ type: "run_ended", finalStatus, reason: "private reason" });
const saved = (blob) => ({ type: "checkpoint_saved", changes: [{ path: "a", mode: "100644", blob }] });

async function installation() {
  const home = temporaryFolder();
  writeFiles(home, { "config.yml": "audit:\n  retentionDays: 30\n" });
  const services = await composeServices({ variables: { PULLWRIGHT_HOME: home } });
  const database = new Sqlite(join(home, "pullwright.db"));
  onTestFinished(async () => {
    vi.useRealTimers();
    database.close();
    await services.close();
  });
  const { store } = services;
  async function run(id, events, fields = {}) {
    await store.runs.create({ ...newRun(id), ticket: { ...newRun(id).ticket, body: `private ${id}` }, ...fields });
    const lease = await store.leases.acquire(id, "tester", 1000, () => true);
    await (await holdRun(store, lease, SILENT)).append(events);
    await store.leases.release(lease);
  }
  async function rows(filter = {}) {
    const all = [];
    for await (const row of auditRows(services, filter)) all.push(row);
    return all;
  }
  return { services, store, database, run, rows };
}

async function twoRuns() {
  const scene = await installation();
  await scene.run("a1", [warning("one"), saved(await scene.store.blobs.put(Buffer.from("file"))), ended()]);
  await scene.run("b2", [warning("still at work")]);
  expect(await checkAudit(scene.store)).toMatchObject({ intact: true, runs: 2, entries: 4, notes: 3 });
  return scene;
}

test.each([
  ["update journal set at = at + 1 where seq = 2", /a1: entry 2 was changed/],
  ["delete from journal where run_id = 'a1' and seq = 2", /a1: entry 3 was changed, or one before it removed/],
  ["delete from journal where run_id = 'a1' and seq = 3", /a1: its last entries were removed/],
  ["update runs set request = replace(request, 'tester', 'other')", /a1: its ticket, its request/],
  ["update tasks set ticket = replace(ticket, 'private', 'other')", /a1: its ticket/],
  ["update blobs set content = x'00'", /a1: the stored file/],
  ["update runs set expired = 1", /a1: its content was removed, but not by retention/],
  ["pragma foreign_keys = off; delete from runs where id = 'b2'", /b2: it is in the log, but has been deleted/],
  ["update audit_log set note = 'nonsense' where seq = 2", /note 2 was changed/],
  ["delete from audit_log where seq = 1", /first notes/],
  ["delete from audit_log where seq = 3", /last notes/],
  [
    "delete from journal where run_id = 'a1' and seq = 3; update runs set journal_seq = 2, journal_hash = (select hash from journal where run_id = 'a1' and seq = 2) where id = 'a1'",
    /a1: its journal was rewritten/,
  ],
])("the check notices: %s", async (statement, problem) => {
  const { store, database } = await twoRuns();
  database.exec(statement);
  expect((await checkAudit(store)).problems[0]).toMatch(problem);
});

test("a change to any character of any entry is noticed", async () => {
  const { store, database } = await twoRuns();
  const entries = database.prepare("select rowid, event from journal").all();
  const set = database.prepare("update journal set event = ? where rowid = ?");
  const property = fc.asyncProperty(fc.constantFrom(...entries), fc.nat(), async ({ rowid, event }, place) => {
    const at = place % event.length;
    set.run(`${event.slice(0, at)}§${event.slice(at + 1)}`, rowid);
    expect((await checkAudit(store)).intact).toBe(false);
    set.run(event, rowid);
  });
  await fc.assert(property, { seed: 8, numRuns: 25 });
});

test("a head that was kept elsewhere exposes a log whose hashes were all made anew", async () => {
  const { store, database } = await twoRuns();
  const { head } = await checkAudit(store);
  await store.audit.record({ by: "tester", action: "later", target: "" });
  expect((await checkAudit(store, head)).intact).toBe(true);
  let hash = "";
  for (const link of await store.audit.read(0, 10)) {
    hash = linkHash(hash, { ...link, at: 1 });
    database.prepare("update audit_log set at = 1, hash = ? where seq = ?").run(hash, link.seq);
  }
  database.prepare("update audit_head set hash = ?").run(hash);
  expect((await checkAudit(store)).intact).toBe(true);
  expect((await checkAudit(store, head)).problems).toEqual([expect.stringContaining("does not hold the given head")]);
});

test("work is put down to whoever last asked for it, and an approval to its approver", async () => {
  const { run, rows } = await installation();
  const signal = (fields) => ({ type: "signal_received", signalId: fields.type, signal: fields });
  await run("a1", [
    warning("first"),
    signal({ type: "approve", by: "approver", subject: "plan" }),
    warning("second"),
    signal({ type: "revise", by: "reviser", text: "Again" }),
    warning("third"),
  ]);
  expect((await rows()).map(({ by }) => by)).toEqual(["tester", "tester", "approver", "tester", "reviser", "reviser"]);
  expect(await rows({ since: Date.now() + DAY })).toEqual([]);
});

test("a write on a ticket is on record before it is made, and its failure after", async () => {
  const { store, run, rows } = await installation();
  const tracked = { tracker: "jira", id: "SHOP-1", url: "" };
  await run("a1", [], { request: { repo: "/r", requestedBy: "reporter", tracked } });
  const move = async () => {
    throw new Error(`Refused after ${(await rows()).at(-1).action}`);
  };
  const connections = auditedConnections({ tracker: async (name) => ({ name, move }) }, effectRecorder(store));
  await expect((await connections.tracker("jira")).move("SHOP-1", "done")).rejects.toThrow();
  expect((await rows({ runId: "a1" })).slice(1).map(({ detail }) => detail)).toMatchObject([
    { by: "reporter", action: "ticket.move", target: "jira:SHOP-1", detail: { progress: "done" } },
    { detail: { failed: "Refused after ticket.move" } },
  ]);
});

test("retention removes old runs' content, and keeps their figures, live runs and the chain", async () => {
  const { services, store, database, run } = await installation();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 40 * DAY });
  const [own, shared] = [await store.blobs.put(Buffer.from("private")), await store.blobs.put(Buffer.from("shared"))];
  await run("old", [warning("private note"), saved(own), saved(shared), ended("needs_human")]);
  await run("open", [saved(shared)]);
  vi.useRealTimers();
  await run("new", [ended()]);

  expect(await applyRetention(services)).toBe(1);
  expect(await applyRetention(services)).toBe(0);
  expect(await store.runs.withKey("old")).toMatchObject({
    finalStatus: "abandoned",
    ticket: { title: "A bug", body: "" },
  });
  expect(await store.journals.read("old")).toEqual([]);
  expect(database.prepare("select 1 from tasks where ticket like '%private old%'").all()).toEqual([]);
  expect(database.prepare("select digest from blobs").all()).toEqual([{ digest: shared }]);
  expect(database.prepare("select run_id from run_facts").all()).toHaveLength(3);
  expect(await checkAudit(store)).toMatchObject({ problems: [], runs: 3, entries: 2 });
  await expect(store.inbox.post("old", { id: "1", signal: { type: "retry", by: "tester" } })).rejects.toThrow(
    /retentionDays/,
  );
});
