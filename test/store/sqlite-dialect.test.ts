import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { Kysely, sql } from "kysely";
import { expect, onTestFinished, test, vi } from "vitest";
import { PatientSqliteDialect } from "../../src/store/sqlite-dialect.js";
import { temporaryFolder } from "../support/folders.js";

function twoConnections() {
  const file = join(temporaryFolder(), "a.db");
  const [ours, other] = [new Sqlite(file, { timeout: 0 }), new Sqlite(file)];
  other.exec("pragma journal_mode = wal; create table notes (text)");
  onTestFinished(() => void [ours.close(), other.close()]);
  const database = new Kysely({ dialect: new PatientSqliteDialect(ours) });
  const write = (text: string) =>
    database.transaction().execute((transaction) => sql`insert into notes values (${text})`.execute(transaction));
  return { ours, other, write };
}

test("waits for the lock for as long as other writers get on", async () => {
  const { ours, other, write } = twoConnections();
  const prepare = ours.prepare.bind(ours);
  let turns = 0;
  other.exec("begin immediate");
  vi.spyOn(ours, "prepare").mockImplementation((text) => {
    if (other.inTransaction)
      other.exec(`insert into notes values ('theirs'); commit; ${++turns < 5 ? "begin immediate" : ""}`);
    return prepare(text);
  });
  await write("ours");
  expect(other.prepare("select text from notes").pluck().all()).toEqual([...Array(5).fill("theirs"), "ours"]);
});

test("names a holder that does nothing", async () => {
  const { other, write } = twoConnections();
  other.exec("begin immediate");
  await expect(write("ours")).rejects.toMatchObject({
    kind: "store",
    message: expect.stringContaining("Another process"),
  });
});

test("names a full disk, and works again once there is room", async () => {
  const { ours, other, write } = twoConnections();
  ours.pragma("max_page_count = 3");
  await expect(write("x".repeat(100_000))).rejects.toMatchObject({
    message: expect.stringContaining("has no room"),
    cure: expect.stringContaining("pullwright clean"),
  });
  await write("small");
  expect(other.prepare("select text from notes").pluck().all()).toEqual(["small"]);
});
