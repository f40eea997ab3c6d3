import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { checkAudit } from "../../src/app/audit/check.js";
import { composeServices } from "../../src/app/compose/compose.js";
import { moveState, restoreState } from "../../src/app/state/copy-state.js";
import type { Store } from "../../src/ports/store.js";
import { openSqliteStore } from "../../src/store/sqlite.js";
import { readLayout } from "../../src/store/transfer/layout.js";
import { fixScene, MODEL } from "../support/fix-scene.js";
import { temporaryFolder } from "../support/folders.js";
import { asked, proved, stopped } from "../support/history.js";
import { type Postgres, startPostgres } from "../support/postgres.js";
import { newRun } from "../support/runs.js";
import { following, HONEST_FIX, TICKET } from "../support/scripted-fix.js";
import { published } from "../support/scripted-workflow.js";
import { saved } from "./contract/content.js";
import { leased, live, RETRY, range, servedRun, warning } from "./contract/scene.js";
import { writeFirstRelease } from "./first-release.js";

const { signal } = new AbortController();
let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

async function installation(url?: string, home = temporaryFolder()) {
  const services = await composeServices({ variables: { PULLWRIGHT_HOME: home, PULLWRIGHT_POSTGRES_URL: url } });
  onTestFinished(() => services.close());
  return services;
}
const onPostgres = async (home?: string) => installation(await postgres.newDatabase(), home);

async function fill(store: Store) {
  const blobs = await Promise.all(range(20).map((index) => store.blobs.put(Buffer.from([0, 255, index]))));
  const ended = { ...servedRun("ended"), ticket: { ...newRun("ended").ticket, title: "A NUL \0 and half \ud83d" } };
  await live(store, ended, blobs.map(saved), [
    ...asked(0.1),
    ...proved("proven"),
    ...published(1),
    stopped("abandoned"),
  ]);
  await live(store, servedRun("unfinished"), range(450).map(warning));
  await store.inbox.post("unfinished", { id: "again", signal: RETRY });
  await leased(store, servedRun("unfinished"));
}

/** A state folder that nothing has open. */
async function laptop(change = "") {
  const home = temporaryFolder();
  const store = await openSqliteStore(join(home, "pullwright.db"));
  await fill(store);
  await store.close();
  new Sqlite(join(home, "pullwright.db")).exec(change).close();
  return home;
}

async function expectToGoOn(store: Store) {
  expect(await store.inbox.pending("unfinished")).toHaveLength(1);
  expect((await store.agenda.dueRuns()).map(({ id }) => id)).toContain("unfinished");
  await live(store, servedRun("unfinished"), [stopped("ready_for_review")]);
  expect(await checkAudit(store)).toMatchObject({ intact: true, runs: 2 });
}

test("a laptop's state moves whole and only once, and its unfinished run goes on", async () => {
  const services = await onPostgres(await laptop());
  const { tables, audit } = await moveState(services, signal);
  expect(tables).toMatchObject({ runs: 2, blobs: 20, journal: audit.entries, audit_log: audit.notes, audit_head: 1 });
  await expectToGoOn(services.store);
  await expect(moveState(services, signal)).rejects.toThrow(/not empty: it has rows in .*runs/);
});

test("a row of every table survives the way to PostgreSQL and back", async () => {
  const home = temporaryFolder();
  await (await openSqliteStore(join(home, "pullwright.db"))).close();
  const source = new Sqlite(join(home, "pullwright.db"));
  const values: Record<string, unknown> = { text: "é", bytea: Buffer.from([0]), bigint: 2 ** 50, integer: 1 };
  const layout = await readLayout();
  for (const { name, columns } of layout.filter(({ rowsWhenNew }) => rowsWhenNew === 0)) {
    const row = columns.map((column) => (column.name === "lease_holder" ? null : (values[column.type] ?? 0.1 + 0.2)));
    source.prepare(`insert into ${name} values (${row.map(() => "?")})`).run(row);
  }
  const contentOf = (database: Sqlite.Database) => {
    const rows = layout.map(({ name }) => database.prepare(`select * from ${name}`).all());
    database.close();
    return rows;
  };
  const before = contentOf(source);
  const transfer = await (await onPostgres(home)).stateTransfer();
  await transfer.move(async () => {}, signal);
  await transfer.backUp(join(home, "back.db"), signal);
  expect(contentOf(new Sqlite(join(home, "back.db")))).toEqual(before);
});

test("a move that is refused, cut short or unfaithful leaves the database empty", async () => {
  const home = await laptop("delete from journal where run_id = 'ended' and seq = 2");
  const url = await postgres.newDatabase();
  const services = await installation(url, home);
  const user = await openSqliteStore(join(home, "pullwright.db"));
  await expect(moveState(services, signal)).rejects.toThrow(/Another process/);
  await user.close();
  await expect(moveState(services, AbortSignal.abort(new Error("Stopped")))).rejects.toThrow("Stopped");
  await postgres.query(url, "create rule spoil as on update to runs do also update journal set at = 0");
  await expect(moveState(services, signal)).rejects.toThrow(/differs from its source/);
  await postgres.query(url, "drop rule spoil on runs");
  expect((await moveState(services, signal)).audit.problems).toEqual([expect.stringMatching(/^Run ended: entry 3/)]);
});

test.each([
  ["SQLite", installation, onPostgres],
  ["PostgreSQL", onPostgres, installation],
])("a backup of %s in use is one private file, which restores to the other kind of store", async (_, from, to) => {
  const source = await from();
  await fill(source.store);
  const folder = temporaryFolder();
  const file = join(folder, "backup.db");
  const transfer = await source.stateTransfer();
  const tables = await transfer.backUp(file, signal);
  await expect(transfer.backUp(file, signal)).rejects.toThrow(/exists already/);
  const bytes = readFileSync(file);

  const target = await to();
  expect(await restoreState(target, file, signal)).toMatchObject({ tables, audit: await checkAudit(source.store) });
  await expectToGoOn(target.store);
  expect([readdirSync(folder), statSync(file).mode & 0o777, bytes.equals(readFileSync(file))]).toEqual([
    ["backup.db"],
    0o600,
    true,
  ]);
});

test("a backup is one moment, though runs write while it is made", async () => {
  const source = await onPostgres();
  const file = join(temporaryFolder(), "backup.db");
  const backingUp = (await source.stateTransfer()).backUp(file, signal);
  for (let index = 0; index < 200 && !existsSync(file); index++)
    await live(source.store, servedRun(`r${index}`), [stopped("abandoned")]);
  await backingUp;
  expect((await restoreState(await installation(), file, signal)).audit.problems).toEqual([]);
});

test("an earlier release's file is restored; one that is cut, foreign or absent is refused", async () => {
  const services = await onPostgres();
  const [old, folder] = [await writeFirstRelease(), temporaryFolder()];
  writeFileSync(join(folder, "cut"), readFileSync(old).subarray(0, 10_000));
  writeFileSync(join(folder, "text"), "Not a database at all.");
  writeFileSync(join(folder, "empty"), "");
  for (const name of ["cut", "text", "empty", "absent", "."]) {
    await expect(restoreState(services, join(folder, name), signal)).rejects.toMatchObject({ kind: "usage" });
  }
  expect(await restoreState(services, old, signal)).toMatchObject({ tables: { runs: 1 }, audit: { intact: true } });
});

test("pg_dump and pg_restore, as the manual gives them, keep the chain intact", async () => {
  const [from, to] = [await postgres.newDatabase(), await postgres.newDatabase()];
  await fill((await installation(from)).store);
  const dump = join(temporaryFolder(), "pullwright.dump");
  const run = (program: string, ...args: string[]) => promisify(execFile)(join(postgres.programs, program), args);
  await run("pg_dump", "--format=custom", `--file=${dump}`, from);
  await run("pg_restore", "--no-owner", "--single-transaction", `--dbname=${to}`, dump);
  expect(await checkAudit((await installation(to)).store)).toMatchObject({ intact: true, runs: 2 });
});

test("a fix that was killed on SQLite ends proven on PostgreSQL after `state move`", async () => {
  const script = following(HONEST_FIX);
  let requests = 0;
  const scene = await fixScene({
    script(request) {
      if (++requests === HONEST_FIX.length) first.child.kill("SIGKILL");
      return script(request);
    },
  });
  const command = ["run", TICKET, "--json", ...MODEL];
  const first = scene.start(command);
  expect((await first.ended).signal).toBe("SIGKILL");

  const variables = { PULLWRIGHT_POSTGRES_URL: await postgres.newDatabase() };
  const moved = await scene.start(["state", "move"], { variables }).ended;
  expect(moved).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Moved 1 run .* is intact/) });
  const { json } = await scene.start(command, { variables }).ended;
  expect(json).toMatchObject({ finalStatus: "ready_for_review", proof: { verdict: "proven" } });
  expect(await postgres.query(variables.PULLWRIGHT_POSTGRES_URL, "select id, status from runs")).toEqual([
    { id: json.runId, status: "ended" },
  ]);
  expect(requests).toBeLessThan(2 * HONEST_FIX.length);
});
