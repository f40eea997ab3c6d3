import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { commitOn, deleted, file, gitIn } from "../git/support.js";
import { createRepository } from "../support/repositories.js";
import { changedPaths, createSite, prepare, read, run } from "./support.js";

const SNAPSHOT = "git status --short; git ls-files -s; find . -path ./.git -prune -o -printf '%y %m %p %l\\n' | sort";
const layersIn = (home: string) => readdirSync(join(home, "checkouts")).filter((name) => name.includes("-on-"));

describe("a base near a whole checkout", () => {
  it("is a layer that commands and the file tools cannot tell from a whole checkout", async () => {
    const source = createRepository({ "a/a": "0", "a/b/a": "0", "a/b/b": "0", "a.b": "0", "b/a/a": "0", c: "0" });
    const [layered, plain] = [await createSite("overlay", source.folder), await createSite("copy", source.folder)];
    await (await layered.open()).dispose();
    const path = fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 3 }).map((at) => at.join("/"));
    const step = fc.tuple(fc.constantFrom("100644", "100755", "120000", "160000", "remove"), path);
    const property = fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 5 }), path, async (steps, later) => {
      source.git("read-tree", source.first);
      const blob = gitIn(source.folder, ["hash-object", "-w", "--stdin"], "b");
      for (const [mode, at] of steps) {
        if (mode === "remove") source.git("rm", "-rfq", "--cached", "--ignore-unmatch", at);
        else source.git("update-index", "--add", "--replace", "--cacheinfo", `${mode},${blob},${at}`);
      }
      const baseCommit = source.git("commit-tree", "-m", "Move", "-p", source.first, source.git("write-tree"));
      const views: unknown[] = [];
      for (const { repository, open } of [layered, plain]) {
        await repository.pin(baseCommit);
        const workspace = await open({ baseCommit });
        const before = [await run(workspace, SNAPSHOT), await workspace.listFiles("."), await workspace.changes()];
        await run(workspace, `{ rm -rf ${later}; mkdir -p ${later} && echo 1 > ${later}/a; } 2>/dev/null || true`);
        views.push([before, await workspace.changes()]);
        await workspace.dispose();
      }
      expect(views[0]).toEqual(views[1]);
    });
    await fc.assert(property, { seed: 6, numRuns: 8 });
    expect(readdirSync(join(layered.home, "checkouts"))).toHaveLength(layersIn(layered.home).length + 1);
    expect(layersIn(plain.home)).toEqual([]);
  });

  it("leaves git nothing to hash again, and outlives the loss of its whole checkout", async () => {
    const { home, open, repository, spec, workspace, workspaces } = await prepare("overlay", { a: "0", "d/b": "0" });
    await workspace.dispose();
    const baseCommit = await commitOn(repository, spec.baseCommit, [file("a", "1"), deleted("d/b"), file("d/c", "")]);
    const moved = await open({ baseCommit });
    // Unlike status, diff-files goes by the index's stamps alone.
    expect(await run(moved, "git diff-files --name-only; ls d")).toBe("c");
    await moved.writeFile("d/b", "0");
    expect(await changedPaths(moved)).toEqual(["d/b"]);
    expect(await workspaces.clean(0)).toEqual({ removed: 0 });
    await moved.dispose();

    rmSync(join(home, "checkouts", `${repository.id}-${spec.baseCommit}`), { recursive: true });
    expect(await read(await open({ baseCommit }), "a")).toBe("1");
  });

  it("gives way to a new whole checkout once the branch has moved far", async () => {
    const { home, open, repository, spec } = await prepare("overlay", { a: "0" });
    const many = Array.from({ length: 101 }, (_, index) => file(`many/${index}`, ""));
    const far = await commitOn(repository, spec.baseCommit, many);
    await open({ baseCommit: far });
    expect(layersIn(home)).toEqual([]);
    for (const parent of [far, spec.baseCommit]) {
      await open({ baseCommit: await commitOn(repository, parent, [file("a", "1")]) });
    }
    expect(layersIn(home)).toHaveLength(2);
  });
});
