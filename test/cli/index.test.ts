import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { indexProgress } from "../../src/codebase/index-progress.js";
import { pullwright } from "../support/command-line.js";
import { temporaryFolder } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";

it("builds, updates and cleans an index", async () => {
  const { folder, first, commit } = createRepository({ "a.py": "def one(): pass\n", "notes.txt": "words\n" });
  const second = commit({ "b.py": "def two(): pass\n" });
  const home = temporaryFolder();
  const built = await pullwright(["index", "--json", "--repo", folder, "--rev", "HEAD~1"], { home });
  expect(built.json).toEqual({ repo: folder, commit: first, files: 2, indexed: 2, parsed: 1 });
  const updated = await pullwright(["index"], { home, cwd: folder });
  expect(updated.stdout).toBe(
    `${folder} is indexed at ${second.slice(0, 12)}: 3 files, 1 newly read, 1 newly parsed.\n`,
  );
  expect(existsSync(join(home, "index"))).toBe(true);
  expect((await pullwright(["clean", "--older-than", "0"], { home })).code).toBe(0);
  expect(readdirSync(join(home, "index"))).toEqual([]);
});

it("refuses a revision that does not exist", async () => {
  const { folder } = createRepository({});
  const { code, stderr } = await pullwright(["index", "--rev", "nowhere"], { home: temporaryFolder(), cwd: folder });
  expect([code, stderr]).toEqual([2, expect.stringContaining("nowhere")]);
});

it("shows a bar on a terminal, and a line for each tenth in a log", () => {
  const shown = (live: boolean) => {
    const lines: string[] = [];
    const show = indexProgress((text) => lines.push(text), live);
    for (let done = 0; done <= 2000; done += 50) show({ phase: "words", done, total: 2000 });
    return lines;
  };
  expect(shown(true)[10]).toBe("Indexing words █████░░░░░░░░░░░░░░░ 500 of 2,000 files");
  expect(shown(false)).toHaveLength(11);
});
