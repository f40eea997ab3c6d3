import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { openSqliteStore } from "../../src/store/sqlite.js";
import { explainSqlite } from "../../src/store/sqlite-faults.js";
import { temporaryFolder } from "../support/folders.js";
import { newRun } from "../support/runs.js";
import { storeContract } from "./contract/all.js";
import { live, warning } from "./contract/scene.js";
import { writeFirstRelease } from "./first-release.js";

async function open(file = join(temporaryFolder(), "state.db")) {
  const store = await openSqliteStore(file);
  onTestFinished(() => store.close());
  return store;
}

// A second connection in one process would block it while waiting for the first, so the racers share one.
storeContract(() => open().then((store) => [store, store, store]));

test("a database of the first release keeps its runs, none of them is served, and they go on", async () => {
  const store = await open(await writeFirstRelease());
  expect(await store.runs.list({ repo: "/repository", statuses: ["active"], limit: 5 })).toMatchObject([{ id: "a1" }]);
  expect(await store.runs.open()).toEqual([]);
  await live(store, newRun("a1"), [warning(1)]);
  expect((await store.facts.get("a1"))?.facts.seq).toBe(1);
});

test("damage that shows only once the file is open is named too", async () => {
  const file = join(temporaryFolder(), "state.db");
  const store = await open(file);
  await live(store, newRun("a1"), [warning(1)]);
  const other = new Sqlite(file).unsafeMode().exec("update journal set event = '{\"typ'");
  await expect(store.journals.read("a1")).rejects.toMatchObject({ cure: expect.stringContaining("audit check") });

  other.exec("pragma writable_schema = on; update sqlite_master set rootpage = 1 << 20 where name = 'runs'");
  other.exec("pragma schema_version = 9999").close();
  await expect(store.runs.get("a1")).rejects.toMatchObject({ cure: expect.stringContaining("state restore") });
});

test("a damaged file, or one from a newer release, is refused with a cure", async () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "damaged.db"), "not a database, but long enough to be read as one".repeat(9));
  await expect(open(join(folder, "damaged.db"))).rejects.toMatchObject({ kind: "store", cure: expect.any(String) });

  await open(join(folder, "newer.db"));
  new Sqlite(join(folder, "newer.db")).exec("insert into migrations values (9999)").close();
  await expect(open(join(folder, "newer.db"))).rejects.toThrow(/newer Pullwright/);
});

test("a binding that this Node cannot load asks for a new install, and does not blame the database", () => {
  const binding = join(temporaryFolder(), "binding.node");
  writeFileSync(binding, "for another system");
  expect(() => {
    try {
      process.dlopen({ exports: {} }, binding);
    } catch (error) {
      throw explainSqlite("state.db", error);
    }
  }).toThrow(`SQLite's binding was built for another Node.js or system than this one, ${process.version}.`);
});
