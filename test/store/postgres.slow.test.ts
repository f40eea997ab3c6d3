import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { sql } from "kysely";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { checkAudit } from "../../src/app/audit/check.js";
import { NEW_RUN } from "../../src/domain/progress.js";
import type { Job } from "../../src/ports/agenda.js";
import type { Store } from "../../src/ports/store.js";
import { addAuditNote } from "../../src/store/audit-notes.js";
import type { PostgresOptions } from "../../src/store/postgres/pool.js";
import { openPostgres, openPostgresStore } from "../../src/store/postgres.js";
import { createSqlStore } from "../../src/store/sql-store.js";
import { transact } from "../../src/store/transactions.js";
import { asked, HOUR, stopped } from "../support/history.js";
import { type Postgres, startPostgres } from "../support/postgres.js";
import { newRun } from "../support/runs.js";
import { storeContract } from "./contract/all.js";
import { alive, leased, live, MINUTE, racing, range, warning } from "./contract/scene.js";

const NOTE = { by: "tester", action: "test", target: "test" };
let postgres: Postgres;
let template: string;
let sharedUrl: string;
let shared: [Store, Store, Store];

beforeAll(async () => {
  postgres = await startPostgres();
  const url = await postgres.newDatabase();
  await (await openPostgresStore({ url })).close();
  template = `template ${new URL(url).pathname.slice(1)}`;
  sharedUrl = await migrated();
  const another = () => openPostgresStore({ url: sharedUrl, connections: 4 });
  shared = await Promise.all([another(), another(), another()]);
});
afterAll(async () => {
  await Promise.all(shared.map((store) => store.close()));
  await postgres.stop();
});

async function openDatabase(url: string, options: Partial<PostgresOptions> = {}) {
  const database = await openPostgres({ url, connections: 4, ...options });
  onTestFinished(() => database.destroy());
  return database;
}
const open = async (url: string, options?: Partial<PostgresOptions>) =>
  createSqlStore(await openDatabase(url, options));
const migrated = () => postgres.newDatabase(template);
const three = (url: string) => Promise.all([open(url), open(url), open(url)]);

// Emptying one database costs a fraction of making another.
storeContract(async () => {
  const listing = "select tablename from pg_tables where schemaname = 'public' and tablename != 'migrations'";
  const tables = await postgres.query<{ tablename: string }>(sharedUrl, listing);
  const deletes = tables.map(({ tablename }) => `delete from ${tablename};`).join(" ");
  await postgres.query(
    sharedUrl,
    `set session_replication_role = replica; ${deletes} insert into audit_head values (0, '')`,
  );
  return shared;
});

test("replicas that start together on an empty database migrate it once", async () => {
  const url = await postgres.newDatabase();
  await three(url);
  expect(await postgres.query(url, "select hash from audit_head")).toEqual([{ hash: "" }]);
});

test("a host whose clock is an hour off neither takes a live lease nor hides a job", async () => {
  const store = await open(await migrated());
  await leased(store);
  const name = { kind: "notify", lane: "", key: "a1" } as const;
  onTestFinished(() => void vi.useRealTimers());
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + HOUR });
  expect(await store.leases.acquire("a1", "ahead", MINUTE, alive)).toBeUndefined();
  await store.agenda.add([name]);
  await store.agenda.settle((await store.agenda.get(name)) as Job, { at: Date.now() - 1, failures: 0 });
  vi.useRealTimers();
  expect(await store.agenda.due("notify", "", 1)).toMatchObject([name]);
});

test("runs at work ride out a crash of the server, and nothing is stored twice", async () => {
  const stores = await three(await migrated());
  const leases = await racing(stores, 6, (store, index) => leased(store, newRun(`r${index}`)));
  let restart: Promise<void> | undefined;
  await racing(stores, 6, async (store, index) => {
    for (const seq of range(20)) {
      if (seq === 5) restart ??= postgres.restart("crash");
      await store.journals.append(leases[index] as (typeof leases)[0], [warning(seq + 1)], NEW_RUN);
      expect(await store.journals.read(`r${index}`, seq)).toHaveLength(1);
    }
  });
  await restart;
  expect(await checkAudit(stores[0])).toMatchObject({ intact: true, entries: 120 });
});

test("while the server stays away, a call fails as passing and names no password; later ones work", async () => {
  const url = await migrated();
  const options = { password: "made-up-password", patienceMs: 300 };
  const store = await open(url, options);
  await postgres.down();
  try {
    const message = expect.stringMatching(/^PostgreSQL at 127\.0\.0\.1:\d+\/test_\d+ cannot be reached/);
    const failure = { kind: "store_unavailable", message };
    await racing([store], 20, ({ runs }) => expect(runs.get("a1")).rejects.toMatchObject(failure));
    await expect(open(url, options)).rejects.toMatchObject(failure);
  } finally {
    await postgres.up();
  }
  expect((await store.runs.create(newRun("a1"))).created).toBe(true);
});

/** Passes everything on, but when told to, hangs up in place of answering the next commit. */
async function unreliableWayTo(url: string) {
  const address = new URL(url);
  const port = Number(address.port);
  const way = { url, answersToDrop: 0 };
  const relay = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    for (const [one, other] of [
      [near, far],
      [far, near],
    ] as const)
      one.on("error", () => {}).on("close", () => other.destroy());
    near.pipe(far).on("data", (answer: Buffer) => {
      if (way.answersToDrop === 0 || !answer.includes("COMMIT")) return void near.write(answer);
      way.answersToDrop--;
      near.destroy();
    });
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  onTestFinished(() => void relay.close());
  address.port = String((relay.address() as AddressInfo).port);
  return Object.assign(way, { url: address.href });
}

test("an append whose commit gets no answer is stored and charged once", async () => {
  const way = await unreliableWayTo(await migrated());
  const store = await open(way.url);
  const lease = await leased(store);
  for (const seq of [1, 2]) {
    way.answersToDrop = 1;
    await store.journals.append(
      lease,
      asked(1)
        .slice(0, 1)
        .map((event) => ({ ...event, seq, at: 0 })),
      NEW_RUN,
    );
    expect(way.answersToDrop).toBe(0);
  }
  expect(await store.runs.spentOn(0)).toBe(2);
  way.answersToDrop = 1;
  await expect(store.audit.record(NOTE)).rejects.toMatchObject({ kind: "store_unavailable" });
  expect(await checkAudit(store)).toMatchObject({ intact: true, entries: 2, notes: 2 });
});

test("a process that freezes while it holds the audit log loses it, and repeats its work when thawed", async () => {
  const url = await migrated();
  const [frozen, other] = [await openDatabase(url), await open(url)];
  let tries = 0;
  await transact(frozen, async (transaction) => {
    const { rows } = await sql`show idle_in_transaction_session_timeout`.execute(transaction);
    expect(rows).toEqual([{ idle_in_transaction_session_timeout: "10s" }]);
    await addAuditNote(transaction, NOTE);
    if (++tries > 1) return;
    await sql`set local idle_in_transaction_session_timeout = 50`.execute(transaction);
    await live(other, newRun("a1"), [stopped("abandoned")]);
    await sql`select 1`.execute(transaction);
  });
  expect(tries).toBe(2);
  expect(await checkAudit(other)).toMatchObject({ intact: true, notes: 3 });
});

test("a usual append is three statements", async () => {
  const statements: string[] = [];
  const store = createSqlStore(
    (await openDatabase(await migrated())).withPlugin({
      transformQuery({ node }) {
        statements.push(node.kind);
        return node;
      },
      transformResult: async ({ result }) => result,
    }),
  );
  const lease = await leased(store);
  await store.journals.append(lease, [warning(1)], NEW_RUN);
  statements.length = 0;
  await store.journals.append(lease, [warning(2), warning(3)], NEW_RUN);
  expect(statements).toEqual(["UpdateQueryNode", "InsertQueryNode", "UpdateQueryNode"]);
});

test("a database that is absent, not in UTF-8, another user's or from a newer release is refused with a cure", async () => {
  const refused = (url: string, cure: RegExp) =>
    expect(open(url)).rejects.toMatchObject({ cure: expect.stringMatching(cure) });
  const url = await migrated();
  await refused(`${url}_absent`, /createdb/);
  await refused(await postgres.newDatabase("encoding LATIN1 template template0"), /UTF8/);
  await refused(url.replace("postgres@", "stranger@"), /user/);
  await postgres.query(url, "create role stranger login; insert into migrations values (9999)");
  await refused(url.replace("postgres@", "stranger@"), /owner/);
  await refused(url, /Upgrade/);
});
