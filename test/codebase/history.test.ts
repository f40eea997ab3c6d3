import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { readOrigins } from "../../src/codebase/file-origin.js";
import { Histories } from "../../src/codebase/history/histories.js";
import { Past } from "../../src/codebase/history/past.js";
import { clone, commitOn, file, gitIn, open } from "../git/support.js";
import { temporaryFolder } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";

function project() {
  const source = createRepository({ "a.py": "1\n2\n3\n", "b.py": "1\n", "gone.py": "1\n" });
  source.commit({ "a.py": "1\ntwo\n3\n", "b.py": "2\n", "\nodd name": "" }, "Spell two\n\nIt reads better.");
  source.git("commit", "--amend", "--no-edit", "--author", "Ada <ada@example.com>");
  const sweep = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`swept/${index}`, ""]));
  source.commit({ ...sweep, "a.py": "1\ntwo\nthree\n", "gone.py": null }, "Sweep");
  source.git("config", "uploadpack.allowFilter", "true");
  return source;
}

async function historyOf(
  location: string,
  { cache = temporaryFolder(), ref = "HEAD", folder = temporaryFolder() } = {},
) {
  const repository = await open(location, { folder });
  const described = vi.spyOn(repository, "describeCommits");
  const history = new Histories(cache).of(repository, (await repository.pin(ref)).commit);
  const subjects = (await history.commits()).map(({ message }) => message.split("\n")[0]);
  return { repository, history, subjects, asked: described.mock.calls.flatMap(([ids]) => ids).length };
}

describe("history", () => {
  it("tells who changed a file, with what, and which lines", async () => {
    const { history, subjects } = await historyOf(project().folder);
    expect(subjects).toEqual(["Sweep", "Spell two", "Start"]);
    expect(await history.touching("\nodd name")).toMatchObject([{ message: "Spell two\n\nIt reads better." }]);
    expect(await history.changedWith("a.py", 9)).toEqual([
      { path: "b.py", share: 1 },
      { path: "\nodd name", share: 0.5 },
    ]);
    expect(await history.blame("a.py", 2, 99)).toMatchObject([
      { line: 2, endLine: 2, commit: { author: { name: "Ada" } } },
      { line: 3, endLine: 3, commit: { message: "Sweep" } },
    ]);
    for (const [path, line] of [
      ["a.py", 9],
      ["a.py", -1],
      ["--all", 1],
    ] as const) {
      expect(await history.blame(path, line, 10)).toEqual([]);
    }
    const owners = ["Ada <ada@example.com>", "Test <test@example.com>"];
    expect(await history.ownersOf("a.py")).toEqual({ from: "history", owners });
  });

  it("counts a person once, under whatever names and addresses", () => {
    const by = (name: string, email: string) => ({ id: "", author: { name, email }, at: 0, message: "", paths: ["a"] });
    const past = new Past([by("Ada", "ada@new"), by("Bo", "bo@x"), by("ada1", "ada@new"), by("Ada", "ada@old")]);
    expect(past.frequentAuthors("a")).toEqual(["Ada <ada@new>", "Bo <bo@x>"]);
  });

  it("prefers CODEOWNERS", async () => {
    const { history } = await historyOf(createRepository({ CODEOWNERS: "*.py @team\n", "a.py": "" }).folder);
    expect(await history.ownersOf("a.py")).toEqual({ from: "codeowners", owners: ["@team"] });
  });

  it("asks git only about new commits, shows no later one, heals and is cleaned", async () => {
    const [source, cache] = [project(), temporaryFolder()];
    const { repository } = await historyOf(source.folder, { cache });
    source.commit({ "b.py": "3\n" }, "Later");
    expect(await historyOf(source.folder, { cache })).toMatchObject({ asked: 1 });
    const older = await historyOf(source.folder, { cache, ref: "HEAD~2" });
    expect(older).toMatchObject({ asked: 0, subjects: ["Spell two", "Start"] });

    for (const name of readdirSync(join(cache, repository.id))) writeFileSync(join(cache, repository.id, name), "x");
    expect(await historyOf(source.folder, { cache })).toMatchObject({ asked: 4 });
    expect(await new Histories(cache).clean(60_000)).toBe(0);
    expect(await new Histories(cache).clean(0)).toBe(1);
    expect(readdirSync(cache)).toEqual([]);
  });

  it("keeps its files few as the branch moves", async () => {
    const [source, cache] = [project(), temporaryFolder()];
    const [repository, histories] = [await open(source.folder), new Histories(cache)];
    let { commit } = await repository.pin();
    for (let step = 0; step < 34; step++) {
      commit = await commitOn(repository, commit, [file("b.py", `${step}`)]);
      await histories.of(repository, commit).commits();
    }
    expect(readdirSync(join(cache, repository.id))).toHaveLength(2);
    const described = vi.spyOn(repository, "describeCommits");
    expect(await new Histories(cache).of(repository, commit).touching("b.py")).toHaveLength(36);
    expect(described).not.toHaveBeenCalled();
  });

  it("follows a shallow clone as it is deepened, and does without old blobs and trees", async () => {
    const [source, cache, folder] = [project(), temporaryFolder(), temporaryFolder()];
    const shallow = clone(source.folder, "--depth=1");
    expect((await historyOf(shallow, { cache, folder })).subjects).toEqual(["Sweep"]);
    gitIn(shallow, ["fetch", "--unshallow"]);
    const { history } = await historyOf(shallow, { cache, folder });
    expect((await history.touching("b.py")).map(({ message }) => message.slice(0, 5))).toEqual(["Spell", "Start"]);

    const blobless = await historyOf(clone(source.folder, "--filter=blob:none"));
    expect(await blobless.history.touching("a.py")).toHaveLength(3);
    expect(await blobless.history.blame("a.py", 1, 3)).toEqual([]);
    expect((await historyOf(clone(source.folder, "--filter=tree:0"))).subjects).toHaveLength(3);
  });
});

it("tells generated and vendored files by mark, path and header", async () => {
  const source = createRepository({
    ".gitattributes":
      "\ufeff*.snap linguist-generated\r\nlib/ linguist-vendored=true\r\nvendor/ours/** -linguist-vendored\r\n",
    "api/.gitattributes": "kept.pb.go linguist-generated=false\n",
  });
  const repository = await open(source.folder);
  const originOf = await readOrigins(await repository.tree((await repository.pin()).commit));
  const paths = ["a/b.SNAP", "api/x.pb.go", "lib/x.js", "a/vendor/x.go", "vendor/ours/x.go", "api/kept.pb.go", "a.go"];
  expect(paths.map((path) => originOf(path)).join()).toBe("generated,generated,vendored,vendored,,,");
  expect(originOf("a.go", Buffer.from("// Code generated by stringer. DO NOT EDIT.\n"))).toBe("generated");
});
