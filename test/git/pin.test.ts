import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";
import { clone, commitOn, file, gitIn, listen, open, serve, textAt, userSettings, writeScript } from "./support.js";

function history() {
  const source = createRepository({ "src/a.txt": "1" }, { branch: "develop" });
  return { ...source, second: source.commit({ "src/a.txt": "2" }), third: source.commit({ "src/a.txt": "3" }) };
}

describe.each([
  ["a folder", async (folder: string) => folder],
  ["a bare repository", async (folder: string) => clone(folder, "--mirror")],
  ["a URL", async (folder: string) => `http://${await serve(clone(folder, "--mirror"))}`],
])("pinning in %s", (_, locate) => {
  it("asks for the default branch, and resolves every kind of ref", async () => {
    const { folder, git, first, second, third } = history();
    git("branch", "twin", second);
    git("tag", "twin", first);
    git("tag", "--annotate", "--message", "One", "v1", first);
    git("replace", second, first);
    const repository = await open(await locate(folder));

    expect(await repository.pin(second.slice(0, 10))).toEqual({ ref: second.slice(0, 10), commit: second });
    expect(await repository.pin()).toEqual({ ref: "develop", commit: third });
    expect(await repository.pin("refs/heads/develop")).toEqual({ ref: "develop", commit: third });
    expect(await repository.pin("HEAD~2")).toEqual({ ref: "HEAD~2", commit: first });
    expect(await repository.pin("twin")).toEqual({ ref: "twin", commit: second });
    expect((await repository.pin("refs/tags/twin")).commit).toBe(first);
    expect(await repository.pin("v1")).toEqual({ ref: "v1", commit: first });
    expect(await textAt(repository, second, "src/a.txt")).toBe("2");
    expect(await repository.mergeBase(third, second)).toBe(second);
    for (const ref of ["main", "--all", "develop~9", "first..second", "^develop", "*", "", "f".repeat(40)]) {
      await expect(repository.pin(ref), ref).rejects.toMatchObject({ kind: "usage" });
    }
  });

  it("says so when there are no commits", async () => {
    const folder = temporaryFolder();
    gitIn(folder, ["init", "--quiet"]);
    const pinning = open(await locate(folder)).then((repository) => repository.pin());
    await expect(pinning).rejects.toThrow("has no commits");
  });

  it("works with SHA-256, through to a push", async () => {
    const folder = temporaryFolder();
    gitIn(folder, ["init", "--quiet", "--object-format=sha256"]);
    const { first } = createRepository({ "a/b": "old" }, { folder });
    const repository = await open(await locate(folder));
    expect((await repository.pin()).commit).toBe(first);
    const commit = await commitOn(repository, first, [file("a/b", "new")]);
    expect([...(await (await repository.tree(commit)).entries()).keys()]).toEqual(["a/b"]);
    expect(await repository.push({ branch: "pullwright/x", commit })).toEqual({ ok: true });
  });

  it("takes a shallow history, and pushes on top of it", async () => {
    const { folder, third } = history();
    const repository = await open(await locate(clone(folder, "--depth=1")));
    expect((await repository.pin()).commit).toBe(third);
    const commit = await commitOn(repository, third, [file("b", "new")]);
    expect(await repository.mergeBase(commit, third)).toBe(third);
    expect(await repository.push({ branch: "pullwright/x", commit })).toEqual({ ok: true });
  });
});

describe("a local repository", () => {
  it("is the same from a subfolder, and a linked worktree has its own HEAD", async () => {
    const { folder, git, first } = history();
    const [top, below] = [await open(folder), await open(join(folder, "src"))];
    expect([below.id, below.location]).toEqual([top.id, folder]);
    const linked = join(temporaryFolder(), 'odd: "name"');
    git("worktree", "add", "--quiet", "-b", "side", linked, first);
    expect(await (await open(linked)).pin()).toEqual({ ref: "side", commit: first });
  });

  it("keeps a commit that is on no branch, after the user's git has dropped it", async () => {
    const source = createRepository({ a: "1" }, { folder: join(temporaryFolder(), 'a:b "c"') });
    source.git("checkout", "--quiet", "--detach");
    const loose = source.commit({ a: "loose" });
    const repository = await open(source.folder);
    expect(await repository.pin()).toEqual({ ref: "HEAD", commit: loose });
    source.git("checkout", "--quiet", "main");
    source.git("reflog", "expire", "--expire=now", "--all");
    source.git("gc", "--quiet", "--prune=now");
    expect(await textAt(repository, loose, "a")).toBe("loose");
  });

  it("says what a CI job's checkout lacks", async () => {
    const { folder, first } = history();
    const checkout = clone(folder, "--depth=1");
    gitIn(checkout, ["checkout", "--quiet", "--detach"]);
    gitIn(checkout, ["branch", "--quiet", "--delete", "develop"]);
    const repository = await open(checkout);
    await expect(repository.pin("develop")).rejects.toMatchObject({ cure: expect.stringContaining("origin/develop") });
    await expect(repository.pin(first)).rejects.toMatchObject({ cure: expect.stringContaining("shallow") });
  });

  it("follows a shallow clone as it is deepened", async () => {
    const { folder, first, third } = history();
    const shallow = clone(folder, "--depth=1");
    const repository = await open(shallow);
    expect(await repository.pin("origin/develop")).toEqual({ ref: "origin/develop", commit: third });
    gitIn(shallow, ["fetch", "--quiet", "--unshallow"]);
    await repository.pin();
    expect(await repository.mergeBase(first, third)).toBe(first);
  });

  it("fetches what a partial clone lacks into the mirror only, and does without it offline", async () => {
    const { folder, git, first, second, third } = history();
    git("config", "uploadpack.allowFilter", "true");
    const partial = clone(folder, "--filter=blob:none");
    const packs = readdirSync(join(partial, ".git/objects/pack"));
    const repository = await open(partial);
    await repository.pin();
    await repository.pin("HEAD~1");
    expect(await textAt(repository, second, "src/a.txt")).toBe("2");
    expect(readdirSync(join(partial, ".git/objects/pack"))).toEqual(packs);

    rmSync(join(folder, ".git"), { recursive: true });
    await repository.pin("HEAD~2");
    expect(await textAt(repository, first, "src/a.txt")).toBeUndefined();
    expect(await repository.diffEntries(first, third)).toMatchObject([{ path: "src/a.txt", binary: true }]);
    expect(await repository.diffText(first, third)).toContain("Binary files a/src/a.txt");
    await expect(repository.changesBetween(third, first)).rejects.toThrow("lacks the content of src/a.txt");
    const commit = await commitOn(repository, first, [file("b", "new")]);
    expect(await repository.push({ branch: "pullwright/x", commit })).toEqual({ ok: true });
  });

  it("completes a clone without trees, from the clone itself or from its remote", async () => {
    const { folder, git, first, second } = history();
    git("config", "uploadpack.allowFilter", "true");
    const partial = clone(folder, "--filter=tree:0");
    const repository = await open(partial);
    await repository.pin();
    expect(await textAt(repository, (await repository.pin(first)).commit, "src/a.txt")).toBe("1");
    gitIn(partial, ["checkout", "--quiet", second]);
    rmSync(join(folder, ".git"), { recursive: true });
    expect(await textAt(repository, (await repository.pin()).commit, "src/a.txt")).toBe("2");
  });

  it("takes a bare repository's only branch when HEAD names none, and otherwise asks", async () => {
    const bare = clone(history().folder, "--bare");
    gitIn(bare, ["symbolic-ref", "HEAD", "refs/heads/master"]);
    for (const location of [bare, `http://${await serve(bare)}`]) {
      expect((await (await open(location)).pin()).ref).toBe("develop");
    }
    gitIn(bare, ["branch", "other", "develop"]);
    await expect((await open(bare)).pin()).rejects.toMatchObject({ cure: expect.stringContaining("--base") });
  });

  it("ignores variables that would point git elsewhere", async () => {
    const { folder, third } = history();
    const other = createRepository({ other: "" }).folder;
    const variables = {
      GIT_DIR: join(other, ".git"),
      GIT_WORK_TREE: other,
      GIT_INDEX_FILE: join(other, "index"),
      GIT_OBJECT_DIRECTORY: other,
      GIT_NAMESPACE: "elsewhere",
    };
    const repository = await open(folder, { variables });
    expect((await repository.pin()).commit).toBe(third);
    expect(await repository.workingTree?.dirtyPaths()).toEqual([]);
  });

  it("names the cause when it cannot be used", async () => {
    await expect(open(join(temporaryFolder(), "absent"))).rejects.toThrow("There is no folder");
    await expect(open(temporaryFolder())).rejects.toThrow("is not a git repository");
    const { folder } = history();
    await expect(open(folder, { variables: { PATH: temporaryFolder() } })).rejects.toThrow("git is not on PATH");
    const bin = temporaryFolder();
    writeScript(bin, "git", `PATH='${process.env.PATH}' GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec git "$@"`);
    await expect(open(folder, { variables: { PATH: bin } })).rejects.toMatchObject({
      cure: expect.stringContaining(`safe.directory ${folder}`),
    });
  });

  it("reports the user's identity only where it is whole", async () => {
    const { folder, git } = history();
    const repository = await open(folder);
    git("config", "user.email", "test@example.com");
    expect(await repository.userIdentity()).toBeUndefined();
    git("config", "user.name", "Test");
    expect(await repository.userIdentity()).toEqual({ name: "Test", email: "test@example.com" });
  });
});

describe("a remote repository", () => {
  it("uses a URL's credentials without showing or storing them", async () => {
    const address = await serve(clone(history().folder, "--bare"), "me:s3cret/@");
    const folder = temporaryFolder();
    const variables = userSettings(`[credential]\nhelper = store --file ${folder}/stored`);
    const repository = await open(`http://me:s3cret%2F%40@${address}`, { folder, variables });
    expect(repository.location).toBe(`http://${address}`);
    expect((await repository.pin("origin/develop")).ref).toBe("develop");
    expect(existsSync(join(folder, "stored"))).toBe(false);
    for (const url of [`http://me:wrong s3cret@${address}`, `http://me:s3cret/@${address}`]) {
      const error = await open(url).catch((error: Error) => error);
      expect(error).toBeInstanceOf(Error);
      expect(String(error)).not.toContain("s3cret");
    }
  });

  it("uses the user's credential helper, and never prompts", async () => {
    const url = `http://${await serve(clone(history().folder, "--bare"), "me:word")}`;
    const folder = temporaryFolder();
    const prompt = writeScript(folder, "prompt", `touch ${folder}/prompted`);
    await expect(open(url, { variables: { GIT_ASKPASS: prompt, SSH_ASKPASS: prompt } })).rejects.toThrow(
      "Could not read",
    );
    expect(existsSync(join(folder, "prompted"))).toBe(false);
    const helper = writeScript(folder, "helper", "echo username=me; echo password=word");
    const repository = await open(url, { variables: userSettings(`[credential]\nhelper = ${helper}`) });
    expect((await repository.pin()).ref).toBe("develop");
  });

  it("goes through the user's ssh command", async () => {
    const { folder, third } = history();
    const ssh = writeScript(temporaryFolder(), "connect", 'exec sh -c "$2"');
    const variables = { GIT_SSH_COMMAND: ssh, GIT_SSH_VARIANT: "simple" };
    expect((await (await open(`git@localhost:${folder}`, { variables })).pin()).commit).toBe(third);
  });

  it("gives up on a server that never answers", async () => {
    const url = `http://${await listen(() => {})}/silent.git`;
    await expect(open(url, { deadlineMs: 300 })).rejects.toThrow("did not finish within 0.3 seconds");
  });

  it("leaves submodules alone, whatever the user's settings", async () => {
    let requests = 0;
    const host = await listen((_, response) => response.writeHead(401).end(String(++requests)));
    const source = createRepository({ ".gitmodules": `[submodule "s"]\npath = s\nurl = http://${host}/s.git\n` });
    source.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},s`);
    source.git("commit", "--quiet", "--message", "Add a submodule");
    const variables = userSettings(
      "[submodule]\nrecurse\n[fetch]\nrecurseSubmodules\n[push]\nrecurseSubmodules = check",
    );
    const repository = await open(`http://${await serve(clone(source.folder, "--bare"))}`, { variables });
    const commit = await commitOn(repository, (await repository.pin()).commit, [file("a", "")]);
    expect(await repository.push({ branch: "pullwright/x", commit })).toEqual({ ok: true });
    expect(requests).toBe(0);
  });

  it("refuses an address that names a program", async () => {
    await expect(open("ext::true")).rejects.toThrow("not valid");
  });
});

describe("the mirror", () => {
  it("merges its packs as they pile up, and keeps every base", async () => {
    const source = createRepository({ a: "first" });
    const folder = temporaryFolder();
    const repository = await open(source.folder, { folder });
    await repository.pin();
    expect(await textAt(repository, source.first, "a")).toBe("first");
    const bases: string[] = [];
    for (let count = 0; count < 52; count++) {
      bases.push((await repository.pin(source.git("commit-tree", "-m", String(count), "HEAD^{tree}"))).commit);
    }
    expect(readdirSync(join(folder, repository.id, "sha1.git/objects/pack")).length).toBeLessThan(20);
    for (const base of bases) expect(await textAt(repository, base, "a")).toBe("first");
  });

  it("is shared by harnesses that start at once, and shrugs off what a killed one left", async () => {
    const source = history();
    const bare = clone(source.folder, "--bare");
    for (const location of [bare, `http://${await serve(bare)}`]) {
      const folder = temporaryFolder();
      const pin = async () => (await (await open(location, { folder })).pin()).commit;
      const tip = gitIn(bare, ["rev-parse", "HEAD"]);
      expect(await Promise.all([pin(), pin(), pin()])).toEqual([tip, tip, tip]);

      const mirror = join(folder, readdirSync(folder).join(), "sha1.git");
      const next = source.commit({ b: location });
      source.git("push", "--quiet", bare, "develop");
      const litter = [
        "packed-refs.lock",
        "config.lock",
        "HEAD.lock",
        `refs/kept/${next}.lock`,
        "refs/incoming/x/0.lock",
      ];
      writeFiles(
        mirror,
        Object.fromEntries([...litter, "objects/pack/tmp_pack_x", "../tmp/x/config"].map((path) => [path, ""])),
      );
      expect(await pin()).toBe(next);

      const made = await commitOn(await open(location, { folder }), next, [file("c", "kept")]);
      rmSync(join(mirror, "packed-refs.lock"));
      gitIn(mirror, ["prune", "--expire=now"]);
      gitIn(mirror, ["fsck", "--strict"]);
      expect(gitIn(mirror, ["show", `${made}:c`])).toBe("kept");
    }
  });
});

it.each([
  ["lost", (pack: Buffer) => pack.subarray(0, 0)],
  ["garbled", (pack: Buffer) => pack.fill(0xff, 16, 60)],
])("names a mirror whose objects are %s, and its cure works", async (_, damage) => {
  const [source, folder] = [history(), temporaryFolder()];
  const read = async () => {
    const repository = await open(source.folder, { folder });
    return (await repository.tree((await repository.pin()).commit)).read("src/a.txt");
  };
  await read();
  const mirror = join(folder, readdirSync(folder)[0] ?? "");
  const packs = join(mirror, "sha1.git/objects/pack");
  const pack = join(packs, readdirSync(packs).find((name) => name.endsWith(".pack")) ?? "");
  chmodSync(pack, 0o600);
  writeFileSync(pack, damage(readFileSync(pack)));

  await expect(read()).rejects.toThrow(`The mirror ${mirror} is damaged`);
  rmSync(mirror, { recursive: true });
  expect(String(await read())).toBe("3");
});
