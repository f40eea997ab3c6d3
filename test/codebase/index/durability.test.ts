import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { DamagedIndex } from "../../../src/codebase/index/sealed-file.js";
import { temporaryFolder } from "../../support/folders.js";
import { indexesOf, indexScene, numbered, openRepository, wordAnswers } from "./scene.js";

const FILES = numbered(30, (file) => `shared word${file}`);
const TERMS = ["shared", "word3", "novel"];
const KILLED_INDEXER = fileURLToPath(new URL("killed-indexer.mjs", import.meta.url));

function flip(path: string, share: number): void {
  const bytes = readFileSync(path);
  const at = Math.floor(share * (bytes.length - 1));
  bytes[at] = (bytes[at] ?? 0) ^ 0x10;
  writeFileSync(path, bytes);
}

const HARMS: Record<string, (path: string) => void> = {
  lost: (path) => rmSync(path),
  emptied: (path) => truncateSync(path),
  truncated: (path) => truncateSync(path, statSync(path).size - 9),
  "changed at its start": (path) => flip(path, 0),
  "changed in its middle": (path) => flip(path, 0.5),
  "changed at its end": (path) => flip(path, 1),
};

describe("a damaged index", () => {
  it.each(["catalog", "segment", "listing", "commit"])("rebuilds itself whatever befalls a %s", async (kind) => {
    const { first, open, stored } = await indexScene(FILES);
    const expected = wordAnswers(await open(first), TERMS);
    for (const [harm, apply] of Object.entries(HARMS)) {
      stored(kind).forEach(apply);
      const reopened = await open(first);
      expect({ harm, read: reopened.read, ...wordAnswers(reopened, TERMS) }).toEqual({ harm, read: 30, ...expected });
      expect(stored("segment")).toHaveLength(1);
    }
  });

  it("never answers from a page that the disk has silently changed", async () => {
    const words = Array.from({ length: 260_000 }, (_, word) => `w${word}`);
    const { repository, home, first, open, stored } = await indexScene({ "many.txt": words.join(" ") });
    await open(first);
    const [segment = ""] = stored("segment");
    const { mtime } = statSync(segment);
    flip(segment, 0.5);
    utimesSync(segment, mtime, mtime);
    const later = indexesOf(repository, home);
    const { files } = await later.open(first);
    expect(() => words.every((word) => files.frequency(word) === 1)).toThrow(DamagedIndex);
    expect((await later.open(first)).files.frequency("w77")).toBe(1);
  });
});

it("survives a kill before each of its writes", async () => {
  const { source } = await indexScene(FILES);
  const home = temporaryFolder();
  const repository = await openRepository(source.folder, home);
  source.commit({ "new.txt": "novel" });
  const { commit } = await repository.pin();
  const expected = wordAnswers(await indexesOf(repository).open(commit), TERMS);
  const { open, folder, stored } = indexesOf(repository, home);
  let kills = 0;
  for (; ; kills++) {
    rmSync(folder, { recursive: true, force: true });
    await open(source.first);
    const { signal, status } = spawnSync(process.execPath, [KILLED_INDEXER, home, source.folder, commit, `${kills}`]);
    if (status === 0) break;
    expect(signal).toBe("SIGKILL");
    const recovered = await open(commit);
    expect(wordAnswers(recovered, TERMS)).toEqual(expected);
    expect(recovered.read).toBeLessThanOrEqual(1);
    expect([stored("segment").length, stored("draft").length]).toEqual([2, 0]);
  }
  expect(kills).toBeGreaterThan(5);
});

it("builds once for many runs and processes", async () => {
  const { repository, home, first, open } = await indexScene(FILES);
  const other = indexesOf(repository, home);
  const opened = await Promise.all(Array.from({ length: 40 }, (_, run) => (run % 2 ? open : other.open)(first)));
  expect(opened.reduce((sum, { read }) => sum + read, 0)).toBe(30);
  expect(new Set(opened.map(({ files }) => files.frequency("shared")))).toEqual(new Set([30]));
});

it("lets another run finish a build that was cancelled", async () => {
  const { first, open } = await indexScene(FILES);
  const stop = new AbortController();
  const cancelled = open(first, { signal: stop.signal, onProgress: () => stop.abort(new Error("Cancelled.")) });
  await expect(cancelled).rejects.toThrow("Cancelled.");
  expect((await open(first)).files.fileCount).toBe(30);
});

it("indexes a commit when the mirror has lost the ones before", async () => {
  const { source, home, first, commit, open } = await indexScene(FILES);
  await open(await commit(first, { "new.txt": "novel" }));
  const remade = await openRepository(source.folder);
  await remade.pin();
  const { files, read } = await indexesOf(remade, home).open(first);
  expect([files.fileCount, read]).toEqual([30, 0]);
});

it("drops what no commit needs, while open views go on", async () => {
  const { first, commit, open, stored, codebases, folder } = await indexScene(FILES);
  const old = await open(first, { symbols: "now" });
  for (const record of stored("commit")) utimesSync(record, 0, 0);
  const second = await commit(first, { "part3/file3.txt": "novel" });
  const expected = wordAnswers(await open(second), TERMS);
  expect(await codebases.clean(3600_000)).toEqual({ removed: 1 });
  expect(wordAnswers(await open(second), TERMS)).toEqual(expected);
  expect((await open(first)).read).toBe(1);
  writeFileSync(`${folder}.stray`, "");
  expect(await codebases.clean(0)).toEqual({ removed: 2 });
  expect(existsSync(folder)).toBe(false);
  expect(old.files.filesWith("word3")).toEqual([{ path: "part3/file3.txt", count: 1 }]);
});
