import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { pathFromBytes } from "../../src/domain/git-path.js";
import { commitOn, deleted, file } from "../git/support.js";
import { createRepository } from "../support/repositories.js";
import { changedPaths, createSite, prepare, read, run } from "./support.js";

const SNAPSHOT =
  "find . -path ./.git -prune -o -printf '%y %m %p %l\\n' | sort; find . -path ./.git -prune -o -type f -exec cksum {} + | sort";

describe.each(["overlay", "copy"] as const)("changes in %s mode", (mode) => {
  it("are found however they came about, and reopen as the same tree", async () => {
    const names = [
      "edit",
      "same",
      "gone",
      "run",
      "toFolder",
      "toLink",
      "toPipe",
      "toFile/a",
      "old/a",
      "old/b/c",
      "moved/a",
    ];
    const { workspace, open } = await prepare(mode, Object.fromEntries(names.map((name) => [name, "base"])));
    await run(
      workspace,
      `touch -r edit /tmp/time; printf BASE > edit; touch -r /tmp/time edit; touch same; chmod +x run
       rm -r gone toFolder toLink toPipe toFile old; mv moved there; mkfifo toPipe
       mkdir toFolder old; printf new | tee -- toFolder/a toFile old/new $'caf\\xe9' $'- *\\n'; ln -s /etc/passwd toLink`,
    );
    const paths = await workspace.changedPaths();
    const changes = await workspace.changes();
    expect(paths).toEqual(changes.map(({ path }) => path));
    expect(changes).toEqual([
      file("- *\n", "new"),
      file(pathFromBytes(Buffer.from("caf\xe9", "latin1")), "new"),
      file("edit", "BASE"),
      ...["gone", "moved/a", "old/a", "old/b/c"].map(deleted),
      file("old/new", "new"),
      file("run", "base", "100755"),
      file("there/a", "base"),
      file("toFile", "new"),
      deleted("toFile/a"),
      deleted("toFolder"),
      file("toFolder/a", "new"),
      file("toLink", "/etc/passwd", "120000"),
      deleted("toPipe"),
    ]);
    const resumed = await open({ changes });
    expect(await resumed.changes()).toEqual(changes);
    expect(await run(resumed, SNAPSHOT)).toBe(await run(workspace, `rm toPipe; ${SNAPSHOT}`));
  });

  it("agree with git after any run of commands and writes", async () => {
    const files = { "a/a": "0", "a/b/a": "0", "a/b/b": "0", "b/a/a": "0", "b/b": "0" };
    const { open, repository, spec, source } = await prepare(mode, files);
    const path = fc.array(fc.constantFrom("a", "b"), { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
    const step = fc.tuple(fc.constantFrom("write", "remake", "remove", "append", "move"), path, path);
    const property = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 6 }), async (steps) => {
      const workspace = await open();
      source.git("reset", "--hard", "--quiet");
      source.git("clean", "-fdq");
      for (const [kind, at, to] of steps) {
        const script = `{ ${
          {
            write: `mkdir -p $(dirname ${at}) && printf 1 > ${at}`,
            remake: `rm -rf ${at}; mkdir -p ${at}`,
            remove: `rm -rf ${at}`,
            append: `printf 2 >> ${at}`,
            move: `[ -e ${to} ] || [[ ${to} = ${at}/* ]] || mv ${at} ${to}`,
          }[kind]
        }; } 2>/dev/null || true`;
        execFileSync("bash", ["-c", script], { cwd: source.folder });
        if (kind !== "write") await run(workspace, script);
        else await workspace.writeFile(at, "1").catch((error) => expect(error).toMatchObject({ kind: "workspace" }));
        source.git("add", "--all");
        expect(await repository.writeTree(spec.baseCommit, await workspace.changes())).toBe(source.git("write-tree"));
      }
      expect((await workspace.listFiles(".")).join("\n")).toBe(source.git("ls-files"));
      await workspace.dispose();
    });
    await fc.assert(property, { seed: 3, numRuns: 12 });
  });

  it("notice a folder that is made anew after it was edited", async () => {
    const { workspace } = await prepare(mode, { "src/a": "", "src/b": "" });
    await run(workspace, "echo 1 > src/a");
    expect(await changedPaths(workspace)).toEqual(["src/a"]);
    await run(workspace, "rm -r src; mkdir src; echo 1 > src/a");
    expect(await changedPaths(workspace)).toEqual(["src/a", "-src/b"]);
    await workspace.writeFile("src/b", "");
    await workspace.writeFile("src/a", "");
    expect(await changedPaths(workspace)).toEqual([]);
  });

  it("are the same whether or not their paths were asked for first, through links and later writes", async () => {
    const { workspace } = await prepare(mode, { "lib/a": "0", "src/a": "0", "src/deep/b": "0", ".gitignore": "out" });
    await run(workspace, "echo 1 > src/deep/b; mv src out; ln -s lib src; echo 1 | tee src/a new");
    expect(await workspace.changedPaths()).toEqual(["lib/a", "new", "src", "src/a", "src/deep/b"]);
    await workspace.writeFile("src/a", "0");
    await workspace.writeFile("new", "longer");
    const link = file("src", "lib", "120000");
    expect(await workspace.changes()).toEqual([file("new", "longer"), link, deleted("src/a"), deleted("src/deep/b")]);
    await run(workspace, "rm src new; mv out src");
    expect(await workspace.changedPaths()).toEqual(["src/deep/b"]);
  });

  it("notice the same of a folder whose name is not UTF-8", async () => {
    const folder = pathFromBytes(Buffer.from("caf\xe9", "latin1"));
    const { open, repository, spec } = await prepare(mode, { a: "" });
    const files = [file(`${folder}/a`, ""), file(`${folder}/b`, "")];
    const workspace = await open({ baseCommit: await commitOn(repository, spec.baseCommit, files) });
    await run(workspace, "cd caf*; echo 1 > a");
    expect(await changedPaths(workspace)).toEqual([`${folder}/a`]);
    await run(workspace, "name=$(echo caf*); rm -r $name; mkdir $name; echo 1 > $name/a");
    expect(await changedPaths(workspace)).toEqual([`${folder}/a`, `-${folder}/b`]);
  });

  it("leave out ignored files and litter, but never a tracked file", async () => {
    const source = createRepository({ "out/tracked": "", "old.log": "", "fixture/node_modules/a.js": "" });
    source.commit({ ".gitignore": "*.log\nout/\n!keep.log\n" });
    const workspace = await (await createSite(mode, source.folder)).open({ changes: [file("forced.log", "")] });
    await run(
      workspace,
      `mkdir -p p/{__pycache__,.pytest_cache,x.egg-info,node_modules,.git} own
       echo 1 | tee p/{__pycache__,.pytest_cache,x.egg-info,node_modules,.git}/a p/a.pyc own/{a,b}
       echo 1 | tee out/{tracked,new,keep.log} {old,new,keep}.log fixture/node_modules/{a,b}.js; echo a > own/.gitignore`,
    );
    const fixtures = ["fixture/node_modules/a.js", "fixture/node_modules/b.js"];
    const expected = [...fixtures, "forced.log", "keep.log", "old.log", "out/tracked", "own/.gitignore", "own/b"];
    expect(await changedPaths(workspace)).toEqual(expected);
    await workspace.writeFile("later.log", "");
    expect(await changedPaths(workspace)).toEqual(expected);
    await workspace.writeFile(".gitignore", "out/\n");
    expect(await changedPaths(workspace)).toEqual([".gitignore", ...expected, "later.log", "new.log"].sort());
  });

  it("are none in an untouched tree, whatever its attributes, submodules and missing blobs", async () => {
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 1\n`;
    const source = createRepository({
      crlf: "a\r\n",
      lf: "a\n",
      id: "$Id: x $",
      wide: "a",
      lfs: pointer,
      "big/lost": "lost",
    });
    source.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},module`);
    const attributes =
      "crlf text\nlf eol=crlf export-ignore\nid ident\nwide working-tree-encoding=UTF-16\nlfs filter=lfs\n";
    const blob = execFileSync("git", ["hash-object", "-w", "--stdin"], { cwd: source.folder, input: attributes });
    source.git("update-index", "--add", "--cacheinfo", `100644,${blob.toString().trim()},.gitattributes`);
    source.git("commit", "--quiet", "--message", "Grow odd");
    const lost = source.git("rev-parse", "HEAD:big/lost");
    rmSync(join(source.folder, ".git/objects", lost.slice(0, 2), lost.slice(2)));

    const { open } = await createSite(mode, source.folder);
    const workspace = await open();
    expect(await run(workspace, "git status --short; touch crlf lf id wide lfs module/x; git status --short")).toBe("");
    expect(await workspace.changes()).toEqual([]);
    expect([await read(workspace, "lf"), await read(workspace, "lfs")]).toEqual(["a\n", pointer]);
    for (const changes of [
      [deleted("big/lost"), deleted("module")],
      [file("module", "2".repeat(40), "160000")],
      [file("module", "")],
    ]) {
      expect(await (await open({ changes })).changes()).toEqual(changes);
    }
  });

  it("date a file in a later second at every edit, so that no cache takes it for the old one", async () => {
    const { workspace } = await prepare(mode, { "m.py": "0" });
    const second = async () => Number(await run(workspace, "stat -c %Y m.py; touch /scratch/built"));
    const seconds = [await second()];
    for (const content of ["1", "2", "0"]) {
      await workspace.writeFile("m.py", content);
      await workspace.changes();
      await run(workspace, "[ m.py -nt /scratch/built ]");
      seconds.push(await second());
    }
    await run(workspace, "printf 3 > m.py; touch -d 2001-01-01 m.py");
    await workspace.changes();
    seconds.push(await second());
    expect(seconds).toEqual([...new Set(seconds)].sort());
  });

  it("refuse a huge file by name, and recover once it is gone", async () => {
    const { workspace } = await prepare(mode, { "src/a": "", "src/b": "" });
    await run(workspace, "truncate -s 65M huge");
    await expect(workspace.changes()).rejects.toThrow("huge is over the limit");
    await expect(workspace.readFile("huge")).rejects.toThrow("huge is over the limit");
    await run(workspace, "rm huge; echo 1 > src/a; chmod 000 src/a src");
    expect(await changedPaths(workspace)).toEqual(["src/a"]);
  });
});
