import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { type Files, writeFiles } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";
import { clone, commitOn, deleted, file, open, textAt } from "./support.js";

async function prepare(files: Files) {
  const source = createRepository(files);
  const repository = await open(source.folder);
  await repository.pin();
  const { workingTree } = repository;
  if (!workingTree) throw new Error("A clone has a working tree.");
  return {
    ...source,
    repository,
    workingTree,
    read: (path: string) => readFileSync(join(source.folder, path), "utf8"),
  };
}

describe("the user's working tree", () => {
  it("is absent from a bare repository", async () => {
    expect((await open(clone(createRepository({}).folder, "--bare"))).workingTree).toBeUndefined();
  });

  it("gives its changes as git would commit them, and gains no object by it", async () => {
    const files = { ".gitignore": "*.log", "crlf.txt": "a\n", gone: "", run: "", "swap/x": "", toFolder: "" };
    const { workingTree, folder, git } = await prepare(files);
    git("config", "core.autocrlf", "true");
    writeFiles(folder, { "crlf.txt": "b\r\n", gone: null, swap: null, toFolder: null, "a.log": "", "new/-é *": "n" });
    writeFiles(folder, { swap: "file", "toFolder/y": "y" });
    chmodSync(join(folder, "run"), 0o755);
    symlinkSync("run", join(folder, "link"));
    createRepository({ inner: "" }, { folder: join(folder, "nested") });
    const objects = () => readdirSync(join(folder, ".git/objects"), { recursive: true });
    const before = objects();

    const expected = [
      file("crlf.txt", "b\n"),
      deleted("gone"),
      file("link", "run", "120000"),
      file("new/-é *", "n"),
      file("run", "", "100755"),
      file("swap", "file"),
      deleted("swap/x"),
      deleted("toFolder"),
      file("toFolder/y", "y"),
    ];
    expect(await workingTree.uncommittedChanges()).toEqual(expected);
    expect(await workingTree.dirtyPaths()).toEqual(expected.map(({ path }) => path));
    expect(objects()).toEqual(before);
  });

  it("takes a change wholly or not at all, in its own line endings, and stages nothing", async () => {
    const { repository, workingTree, folder, git, first, read } = await prepare({ a: "1\n", b: "1\n", c: "" });
    const commit = await commitOn(repository, first, [
      file("a", "2\n"),
      file("b", "2\n"),
      deleted("c"),
      file("d/e", "\0"),
    ]);
    git("config", "core.autocrlf", "true");
    writeFiles(folder, { a: "1\r\n", b: "mine\r\n" });
    await expect(workingTree.apply(first, commit)).rejects.toThrow("no file was touched");
    expect(read("a")).toBe("1\r\n");
    writeFiles(folder, { b: "1\r\n" });
    await workingTree.apply(first, commit);
    expect([read("a"), read("d/e"), existsSync(join(folder, "c"))]).toEqual(["2\r\n", "\0", false]);
    expect(git("diff", "--cached")).toBe("");
  });

  it("adds only the rest to files that hold an earlier version of the change", async () => {
    const { repository, workingTree, folder, first } = await prepare({ a: "1\n" });
    const draft = await commitOn(repository, first, [file("a", "2\n"), file("b", "new\n")]);
    const revised = await commitOn(repository, draft, [file("a", "3\n")]);
    await workingTree.apply(first, draft);
    expect(await workingTree.apply(first, revised, [draft])).toBe(draft);
    expect(await workingTree.apply(first, revised, [draft])).toBe(revised);
    expect(readFileSync(join(folder, "a"), "utf8")).toBe("3\n");
    writeFiles(folder, { a: "mine\n" });
    await expect(workingTree.apply(first, revised, [draft])).rejects.toThrow("no file was touched");
  });

  it.each([[[]], [["--sparse-index"]]])(
    "may be a sparse checkout %j, whose absent files are not deletions",
    async (options) => {
      const { repository, workingTree, folder, git, first } = await prepare({ "src/a": "1\n", "docs/b": "1\n" });
      git("sparse-checkout", "set", ...options, "src");
      writeFiles(folder, { "src/a": "2\n" });
      expect(await workingTree.uncommittedChanges()).toEqual([file("src/a", "2\n")]);
      expect(await textAt(repository, (await repository.pin()).commit, "docs/b")).toBe("1\n");
      const commit = await commitOn(repository, first, [file("docs/b", "2\n")]);
      await expect(workingTree.apply(first, commit)).rejects.toMatchObject({ cure: expect.stringContaining("sparse") });
    },
  );

  it("refuses a file that is right only after a filter", async () => {
    const { repository, workingTree, folder, git, first } = await prepare({ ".gitattributes": "secret filter=crypt" });
    git("config", "filter.crypt.clean", "rev");
    const commit = await commitOn(repository, first, [file("secret", "x")]);
    await expect(workingTree.apply(first, commit)).rejects.toThrow("needs the git filter crypt");
    writeFiles(folder, { secret: "in the clear" });
    await expect(workingTree.uncommittedChanges()).rejects.toThrow("needs the git filter crypt");
  });
});
