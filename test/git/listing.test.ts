import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { createGit } from "../../src/git/git.js";
import { createLocalHost } from "../../src/host/local-host.js";
import { temporaryFolder } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";
import { deleted, file, gitIn, open } from "./support.js";

it.each([2, 2000])("lists a tree near one of %i files as git does", async (length) => {
  const source = createRepository({ "a/a": "", "a.b": "", "😀/a": "", b: "" });
  const folder = temporaryFolder();
  const repository = await open(source.folder, { folder });
  const filler = Array.from({ length }, (_, index) => file(`m/${index}`, source.first, "160000"));
  const large = await repository.writeTree((await repository.pin()).commit, filler);
  const whole = await (await repository.tree(large)).entries();
  expect(await (await repository.tree(large)).entries()).toBe(whole);

  const name = fc.constantFrom("a", "b", "a.b", "z", "😀", "\uffee");
  const path = fc.array(name, { minLength: 1, maxLength: 2 }).map((names) => names.join("/"));
  const property = fc.asyncProperty(fc.array(fc.tuple(path, fc.boolean()), { maxLength: 6 }), async (steps) => {
    const id = await repository.writeTree(
      large,
      steps.map(([at, gone]) => (gone ? deleted(at) : file(at, at))),
    );
    const entries = await (await repository.tree(id)).entries();
    const expected = gitIn(join(folder, repository.id, "sha1.git"), ["ls-tree", "-rz", id])
      .split("\0")
      .slice(0, -1);
    const listed = Array.from(entries, ([at, { mode, blob }]) => `${mode} ${blob}\t${at}`);
    expect(listed.join("\n")).toBe(expected.map((line) => line.replace(/ \w+/, "")).join("\n"));
    const inA = [...entries.keys()].filter((at) => at.startsWith("a/"));
    expect(await (await repository.tree(id)).pathsIn("a")).toEqual(inA);
    const namedB = [...entries.keys()].filter((at) => /(^|\/)b$/.test(at));
    expect(await (await repository.tree(id)).pathsNamed("b")).toEqual(namedB);
    expect(entries.size).toBe(expected.length);
    for (const [at] of steps) expect(entries.has(at)).toBe([...entries.keys()].includes(at));
  });
  await fc.assert(property, { seed: 2, numRuns: 15 });
});

it("cleans a mirror only once it is old and not to be kept, and fetches a finished run's base again", async () => {
  const [source, folder] = [createRepository({ a: "" }), temporaryFolder()];
  const git = createGit({ folder, host: createLocalHost(process.env) });
  const repository = await git.open(source.folder);
  expect(await git.clean(0, [])).toBe(0);
  const { commit } = await repository.pin();
  await repository.close();
  utimesSync(join(folder, repository.id), 0, 0);
  expect(await git.clean(0, [repository.location, "https://example.com/a.git"])).toBe(0);
  expect(await git.clean(0, [])).toBe(1);
  expect(existsSync(join(folder, repository.id))).toBe(false);

  const reopened = await open(source.folder, { folder });
  await reopened.restore(commit);
  expect(await (await reopened.tree(commit)).pathsIn(".")).toEqual(["a"]);
});

function isChild(id: string): boolean {
  try {
    return readFileSync(`/proc/${id}/status`, "utf8").includes(`\nPPid:\t${process.pid}\n`);
  } catch {
    return false;
  }
}

it("leaves no git running for a read that comes after the repository was closed", async () => {
  const source = createRepository({ a: "late" });
  const repository = await open(source.folder);
  await repository.pin();
  await repository.close();
  const children = () => readdirSync("/proc").filter(isChild);
  const before = children();
  expect(String(await repository.readBlob(source.git("rev-parse", "HEAD:a")))).toBe("late");
  await expect.poll(() => children().filter((child) => !before.includes(child)), { timeout: 30_000 }).toEqual([]);
});
