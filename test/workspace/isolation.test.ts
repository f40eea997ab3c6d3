import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { clone, file, gitIn, serve } from "../git/support.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";
import { changedPaths, createSite, prepare, read, run } from "./support.js";

describe.each(["overlay", "copy"] as const)("a workspace in %s mode", (mode) => {
  it("cannot change the base, its git folder or another workspace", async () => {
    const { workspace, open, home, source } = await prepare(mode, { a: "base", "src/b": "base" });
    await run(workspace, "echo x >> a; chmod +x a; rm -r src; echo x > /scratch/x");
    for (const script of ["touch .git/x", "git add a", "mv .git moved", `ls ${home}`, `ls ${source.folder}`]) {
      expect((await workspace.exec({ script })).exitCode, script).not.toBe(0);
    }
    expect(await run(await open(), "git status --short; cat a src/b; [ ! -e /scratch/x ]")).toBe("basebase");
  });

  it("keeps the file tools inside the tree", async () => {
    const outside = temporaryFolder();
    writeFiles(outside, { secret: "secret" });
    const { workspace, open } = await prepare(mode, { "src/a": "a" });
    await run(
      workspace,
      `ln -s ${outside} out; ln -s ${outside}/secret direct; ln -s ../.. src/up; ln -s .git git; ln -s loop loop
       ln -s ${outside} /scratch/out; ln -s src inner; ln -s /workspace/src/a absolute; mkfifo pipe`,
    );
    const paths = [
      "../x",
      `${outside}/secret`,
      "/workspace/../x",
      "/workspace2/x",
      "/scratch/out/secret",
      "out/secret",
    ];
    for (const path of [...paths, "direct", "src/up/x", "git/HEAD", ".git/HEAD", "src/.GIT/x", "loop", "pipe", "a\0"]) {
      await expect(workspace.readFile(path), path).rejects.toMatchObject({ kind: "workspace" });
      await expect(workspace.writeFile(path, "x"), path).rejects.toMatchObject({ kind: "workspace" });
    }
    await expect(workspace.listFiles("out")).rejects.toMatchObject({ kind: "workspace" });
    expect(await workspace.listFiles(".")).toEqual(["src/a"]);
    await workspace.writeFile("inner/a", "through");
    expect(await read(workspace, "absolute")).toBe("through");
    for (const changes of [[file("../x", "")], [file("link", outside, "120000"), file("link/x", "")]]) {
      await expect(open({ changes })).rejects.toMatchObject({ kind: "workspace" });
    }
    await workspace.dispose();
    expect(readdirSync(outside)).toEqual(["secret"]);
  });

  it("shares its files between the tools and the commands", async () => {
    const { workspace } = await prepare(mode, { "bin/run": "", "bin/other": "" });
    await run(workspace, "chmod +x bin/run; mkdir /scratch/reports; echo ok > /scratch/reports/a.xml");
    await workspace.writeFile("/workspace/bin/run", "cat /scratch/new/in");
    await workspace.writeFile("/scratch/new/in", "in");
    expect(await workspace.exec({ script: "./run", folder: "bin" })).toMatchObject({ exitCode: 0, output: "in" });
    expect(await workspace.listFiles("/scratch/reports")).toEqual(["/scratch/reports/a.xml"]);
    expect(await workspace.listFiles("bin")).toEqual(["bin/other", "bin/run"]);
    expect(await workspace.listFiles("absent")).toEqual([]);
    for (const path of ["absent", "bin", "bin/run/x"]) expect(await workspace.readFile(path)).toBeUndefined();
    expect(await changedPaths(workspace)).toEqual(["bin/run"]);
  });

  it("leaves nothing behind, however deep or locked", async () => {
    const { workspace, home } = await prepare(mode, { a: "" });
    await run(
      workspace,
      "mkdir -p locked/a; chmod 0 locked; for i in {1..30}; do mkdir $(printf %0200d 0); cd 0*; done",
    );
    await expect(workspace.changes()).rejects.toThrow("nested too deeply");
    await workspace.dispose();
    expect(readdirSync(join(home, "workspaces"))).toEqual([]);
    await expect(workspace.readFile("a")).rejects.toThrow("disposed");
  });
});

describe("a command", () => {
  it("gets a plain environment, the runtimes in order and the readable paths", async () => {
    const [shared, tool] = [temporaryFolder(), temporaryFolder()];
    writeFiles(shared, { a: "shared" });
    const { workspace } = await prepare("copy", { a: "" }, { readablePaths: [shared, join(shared, "absent")] });
    const runtimes = [
      { readable: [tool], path: ["/first"], variables: { WINNER: "first" } },
      { readable: [tool], path: ["/second"], variables: { WINNER: "second" } },
    ];
    const script = `touch ~/a; ls ${tool}; ! touch ${shared}/b 2>/dev/null && cat ${shared}/a; echo " $WINNER $HOME $TERM [$CI$PLANTED] $PATH"`;
    const { output } = await workspace.exec({ script, runtimes });
    expect(output).toMatch(/^shared first \/scratch\/home dumb \[\] \/first:\/second:.*\/usr\/bin/);
    expect(await run(workspace, `# ${"x".repeat(200_000)}\necho long`)).toBe("long");
    expect((await workspace.exec({ script: "true", folder: "absent" })).exitCode).toBe(1);
  });

  it("can shorten the time limit, and not lengthen it", async () => {
    const { workspace } = await prepare("copy", { a: "" }, { limits: { timeoutSeconds: 0.3 } });
    expect((await workspace.exec({ script: "sleep 600", timeoutSeconds: 900 })).stoppedBy).toBe("time");
    const { workspace: roomy } = await prepare("copy", { a: "" });
    expect((await roomy.exec({ script: "sleep 600", timeoutSeconds: 0.2 })).stoppedBy).toBe("time");
  });
});

describe("git in the sandbox", () => {
  const ALL_OBJECTS = "git cat-file --batch-all-objects --batch-check='%(objectname)'";

  it.each([
    ["a folder", "overlay"],
    ["a URL", "copy"],
  ] as const)("knows the base's history and tags from %s, and nothing later", async (kind, mode) => {
    const source = createRepository({ a: "1\n", same: "same" });
    source.git("tag", "--annotate", "--message", "One", "v1");
    const commits = [source.first, source.commit({ a: "2\n" }), source.commit({ a: "3\n" })];
    source.git("tag", "--annotate", "--message", "Two", "v2");
    const location = kind === "a URL" ? `http://${await serve(clone(source.folder, "--bare"))}` : source.folder;
    const { open, home, repository } = await createSite(mode, location);

    // Each checkout borrows from the one before it: first from a later commit, then from an earlier one.
    for (const [index, tags] of [
      [2, ["v1", "v2"]],
      [0, ["v1"]],
      [1, ["v1"]],
    ] as const) {
      const baseCommit = commits[index] ?? "";
      const workspace = await open({ baseCommit });
      const reachable = source.git("rev-list", "--objects", "--no-object-names", baseCommit, ...tags);
      expect((await run(workspace, ALL_OBJECTS)).split("\n")).toEqual(reachable.split("\n").sort());
      const script = "git fsck --strict; git status --short; git remote; git describe; git blame -s a";
      expect(await run(workspace, script)).toMatch(new RegExp(`^${tags.at(-1)}.*\n\\S+ 1\\) ${index + 1}$`));
      await workspace.writeFile("a", "edited\n");
      expect(await run(workspace, "git status --short; git diff")).toMatch(/^ M a\n.*\+edited$/s);
    }
    if (mode === "overlay") return;
    const checkout = join(home, "checkouts", `${repository.id}-${commits[1]}`);
    expect(statSync(join(checkout, "files/same")).nlink).toBe(3);
    const packs = join(checkout, "git/objects/pack");
    expect(readdirSync(packs).filter((name) => statSync(join(packs, name)).nlink > 1)).not.toEqual([]);
  });

  it("works on a shallow SHA-256 history", async () => {
    const folder = temporaryFolder();
    gitIn(folder, ["init", "--quiet", "--object-format=sha256"]);
    createRepository({ a: "1" }, { folder }).commit({ a: "2" }, "Second");
    const workspace = await (await createSite("copy", clone(folder, "--depth=1"))).open();
    expect(await run(workspace, "git status --short; git log --format=%s")).toBe("Second");
  });
});
