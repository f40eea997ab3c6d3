import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { MAX_INDEXED_BYTES } from "../../../src/codebase/index/tokenizer.js";
import type { FileChange } from "../../../src/domain/change.js";
import { pathFromBytes } from "../../../src/domain/git-path.js";
import { temporaryFolder, writeFiles } from "../../support/folders.js";
import { createRepository } from "../../support/repositories.js";
import { changesOf, indexesOf, indexScene, numbered, openRepository, wordAnswers } from "./scene.js";

it("ranks by BM25, and by path among equals", async () => {
  const { first, open } = await indexScene({ d: "cat dog", b: "cat dog", a: "cat cat cat eel", c: "fox fox fox fox" });
  const { files } = await open(first);
  const bm25 = (count: number, length: number) =>
    (2 * Math.log(1 + 1.5 / 3.5) * count * 2.2) / (count + 1.2 * (0.25 + (0.75 * length) / 3));
  expect(files.rank(new Map([["cat", 2]]), { limit: 9 })).toEqual([
    { path: "a", score: expect.closeTo(bm25(3, 4), 5) },
    { path: "b", score: expect.closeTo(bm25(1, 2), 5) },
    { path: "d", score: expect.closeTo(bm25(1, 2), 5) },
  ]);
  const asked: string[] = [];
  const accept = (path: string) => asked.push(path) > 1;
  expect(files.rank(new Map([["cat", 1]]), { limit: 1, accept })).toMatchObject([{ path: "b" }]);
  expect(asked).toEqual(["a", "b"]);
});

it("shows a run's edits to that run alone", async () => {
  const { first, open } = await indexScene({ "a.txt": "old", "b.txt": "old too" });
  const { files } = await open(first);
  const edited = files.withChanges(changesOf({ "a.txt": "newName", "b.txt": null }));
  const again = edited.withChanges(changesOf({ "c.txt": "name" }));
  expect(again.filesWith("name").map(({ path }) => path)).toEqual(["a.txt", "c.txt"]);
  expect(String(await again.read("a.txt"))).toBe("newName");
  expect([edited.frequency("old"), edited.fileCount, files.frequency("old"), files.frequency("name")]).toEqual([
    0, 1, 2, 0,
  ]);
});

it("takes binaries, links, submodules, UTF-16 and names that are not UTF-8", async () => {
  const { first, commit, open } = await indexScene({});
  const latin1 = pathFromBytes(Buffer.from("caf\xe9.txt", "latin1"));
  const changes: FileChange[] = [
    ...changesOf({ [latin1]: "needle", "line\nbreak": "needle", empty: "", image: "\0\0\0needle" }),
    ...changesOf({ wide: Buffer.from("\ufeffneedle", "utf16le") }),
    { path: "link", mode: "120000", content: Buffer.from("needle") },
    { path: "module", mode: "160000", content: Buffer.from(first) },
  ];
  const empty = await open(first);
  expect(wordAnswers(empty, ["needle"])).toMatchObject({ count: 0, best: [] });
  const committed = await open(await commit(first, changes));
  expect([...committed.files.paths()]).toEqual([latin1, "empty", "image", "line\nbreak", "link", "wide"]);
  expect(committed.files.filesWith("needle").map(({ path }) => path)).toEqual([latin1, "line\nbreak", "wide"]);
  expect(wordAnswers(empty.withChanges(changes), ["needle"])).toEqual(wordAnswers(committed, ["needle"]));
});

it("indexes on worker threads, and only the start of a huge file", async () => {
  const { first, commit, open } = await indexScene(numbered(3, (file) => `small${file} opening`));
  const huge = `opening${" ".repeat(MAX_INDEXED_BYTES)} closing`;
  const { files } = await open(
    await commit(first, { huge, wide: Buffer.from(`\ufeffopening${" ".repeat(2 ** 21)}`, "utf16le") }),
  );
  expect([files.frequency("opening"), files.frequency("closing"), files.frequency("small2")]).toEqual([5, 0, 1]);
});

it("lists a file whose blob is missing, and indexes it once the blob is there", async () => {
  const source = createRepository({ "here.txt": "needle one", "lost.txt": "needle two" });
  const blob = source.git("rev-parse", "HEAD:lost.txt");
  rmSync(join(source.folder, ".git/objects", blob.slice(0, 2), blob.slice(2)));
  const repository = await openRepository(source.folder);
  const { commit } = await repository.pin();
  const { open } = indexesOf(repository);
  const { files } = await open(commit);
  expect([files.frequency("needle"), files.file("lost.txt")?.length, await files.read("lost.txt")]).toEqual([
    1,
    0,
    undefined,
  ]);
  expect((await open(commit)).read).toBe(0);
  await repository.writeTree(commit, changesOf({ "found.txt": "needle two" }));
  expect((await open(commit)).files.frequency("needle")).toBe(2);
});

it("works in a SHA-256 repository", async () => {
  const { folder, git } = createRepository({}, { folder: temporaryFolder() });
  rmSync(join(folder, ".git"), { recursive: true });
  git("init", "--quiet", "--object-format=sha256");
  writeFiles(folder, { "a.txt": "needle" });
  git("add", "a.txt");
  git("commit", "--quiet", "--message=Start");
  const repository = await openRepository(folder);
  const { files } = await indexesOf(repository).open((await repository.pin()).commit);
  const copied = files.withChanges(changesOf({ "b.txt": "needle" }));
  expect(copied.filesWith("needle").map(({ path }) => copied.file(path)?.blob)).toEqual(
    Array(2).fill(git("rev-parse", "HEAD:a.txt")),
  );
});

it("lists thousands of paths in git's order, edits included", async () => {
  const { first, commit, open } = await indexScene({});
  const names = Array.from({ length: 5000 }, (_, file) => `${file % 1000 ? "f" : "é"}${file}`);
  const { files } = await open(await commit(first, Object.fromEntries(names.map((name) => [name, "same"]))));
  const [gone, added] = [names.filter((_, file) => file % 3 === 0), names.map((name) => `${name}+`).slice(0, 2500)];
  const edits = [...gone.map((name) => [name, null]), ...[...added, "a", "f2", "ü"].map((name) => [name, "same"])];
  const edited = files.withChanges(changesOf(Object.fromEntries(edits)));
  const expected = [...names.filter((_, file) => file % 3 !== 0), ...added, "a", "ü"].sort();
  expect([...edited.paths()]).toEqual(expected);
  expect(edited.filesWith("same").map(({ path }) => path)).toEqual(expected);
});
