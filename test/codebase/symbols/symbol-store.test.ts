import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import type { LexicalView } from "../../../src/codebase/index/lexical-view.js";
import { Parsers } from "../../../src/codebase/symbols/parsers.js";
import { SymbolStore } from "../../../src/codebase/symbols/symbol-store.js";
import type { Repository } from "../../../src/ports/git.js";
import { makeFolder, removeFolder, temporaryFolder } from "../../support/folders.js";
import { createParts } from "../../support/parts.js";
import { createRepository } from "../../support/repositories.js";

const COUNT = 300;
const FILES = Object.fromEntries(
  Array.from({ length: COUNT }, (_, n) => [
    `m${n}.py`,
    `from m${n >> 1} import f${n >> 1}\n${n % 50 === 0 ? "def shared(): pass" : "shared()"}\ndef f${n}(): pass\n`,
  ]),
);

const scratch = makeFolder();
const { git, codebases } = createParts(join(scratch, "home"));
const source = createRepository(FILES, { folder: join(scratch, "source") });
const parsers = new Parsers();
let repository: Repository;
let commit: string;
let files: LexicalView;

beforeAll(async () => {
  repository = await git.open(source.folder);
  ({ commit } = await repository.pin());
  ({ files } = await codebases.open({ repository, commit }));
});
afterAll(async () => {
  await codebases.close();
  await repository.close();
  removeFolder(scratch);
});

async function withStore<Result>(folder: string, use: (store: SymbolStore) => Promise<Result>): Promise<Result> {
  const store = new SymbolStore(folder, parsers);
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

const stored = (folder: string) =>
  withStore(folder, async (store) => Object.keys(FILES).filter((path) => store.known(files, path)));

function answers(store: SymbolStore) {
  const symbols = store.symbolsOf(files);
  return Promise.all([symbols.definitionsOf("shared", 4), symbols.dependantsOf("m7.py", 9), symbols.outline("m9.py")]);
}

it("answers alike before, during and after a build on threads, which goes on where it was stopped", async () => {
  const folder = temporaryFolder();
  const expected = await withStore(temporaryFolder(), answers);
  expect(expected[1].items).toEqual(["m14.py", "m15.py"]);

  const stop = new AbortController();
  const stopped = withStore(folder, (store) =>
    store.parseAll(files, { repository, commit }, { signal: stop.signal, onProgress: () => stop.abort() }),
  );
  await expect(stopped).rejects.toThrow(/abort/);
  const kept = (await stored(folder)).length;
  expect(kept).toBeGreaterThan(0);

  const totals = new Set<number>();
  await withStore(folder, async (store) => {
    const building = store.parseAll(files, { repository, commit }, { onProgress: (_, total) => totals.add(total) });
    expect(await withStore(folder, answers)).toEqual(expected);
    await building;
  });
  expect([...totals]).toEqual([COUNT - kept]);
  expect(await stored(folder)).toHaveLength(COUNT);
  expect(await withStore(folder, answers)).toEqual(expected);

  const next = { repository, ...(await repository.pin(source.commit({ "m3.py": "def changed(): pass\n" }))) };
  const changed = (await codebases.open(next)).files;
  const unlisted = { ...changed, paths: () => [] };
  await withStore(folder, (store) => store.parseAll(unlisted, next));
  expect(await withStore(folder, async (store) => store.known(changed, "m3.py")?.definitions[0]?.name)).toBe("changed");
});

it.each([
  ["overwritten", (bytes: Buffer) => bytes.fill(7)],
  ["cut short", (bytes: Buffer) => bytes.subarray(0, 9000)],
  [
    "damaged within",
    (bytes: Buffer) => Buffer.from(bytes.map((byte, at) => (at > 4096 && at % 97 === 0 ? ~byte : byte))),
  ],
])("answers alike, and stores again, when its file is %s", async (_, damage) => {
  const folder = temporaryFolder();
  const expected = await withStore(folder, answers);
  const file = join(folder, "symbols-1.db");
  writeFileSync(file, damage(readFileSync(file)));

  expect(await withStore(folder, answers)).toEqual(expected);
  await withStore(folder, answers);
  expect(await stored(folder)).toContain("m9.py");
});

it("drops the facts that no commit needs", async () => {
  const folder = temporaryFolder();
  await withStore(folder, async (store) => {
    await answers(store);
    await store.retain((blob) => blob === files.file("m9.py")?.blob);
  });
  expect(await stored(folder)).toEqual(["m9.py"]);
});
