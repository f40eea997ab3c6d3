import { randomInt } from "node:crypto";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { makeFolder, removeFolder } from "../test/support/folders.js";
import { git, scratchClone, type Task } from "./tasks.js";

/** A row of the key. */
export interface Case {
  readonly name: string;
  readonly id: string;
  readonly title: string;
  readonly reversed: boolean;
  /** The changed lines, on the change's side. */
  readonly places: readonly { readonly path: string; readonly line: number; readonly endLine: number }[];
}

function shuffled<Item>(items: readonly Item[]): Item[] {
  const rest = [...items];
  return items.flatMap(() => rest.splice(randomInt(rest.length), 1));
}

/**
 * Each task as it was fixed and reversed. Each half of the cases has every task once, in random order and with as
 * many fixes as reversals, so it goes to a reviewer who never sees the other half.
 */
export function buildCases(tasks: readonly Task[], repositories: string, folder: string): Case[] {
  const scratch = makeFolder();
  const dealt = shuffled(tasks).map((task, index) => ({ task, reversed: index % 2 === 1 }));
  const halves = [dealt, dealt.map(({ task, reversed }) => ({ task, reversed: !reversed }))];
  try {
    return halves.flatMap(shuffled).map(({ task, reversed }, index) => {
      const name = `case-${String(index + 1).padStart(2, "0")}`;
      // Both directions share a repository, and so its installed packages.
      const shared = join(folder, "repositories", String(tasks.indexOf(task)));
      const places = writeCase(scratchClone(repositories, task, scratch), task, reversed, shared, name);
      symlinkSync(shared, join(folder, name));
      return { name, id: task.id, title: task.text.split("\n")[0]?.trim() ?? "", reversed, places };
    });
  } finally {
    removeFolder(scratch);
  }
}

/**
 * The task's base without and with the fix's source. Neither has the fix's tests, notes or documents.
 * A test file that the fix had to rewrite would fail on one side only, so it is left out; in Go its package needs it.
 */
function treesOf(clone: string, { base_commit: base, fix_commit: fix, files, test_files }: Task): [string, string] {
  const absent = (path: string) => `0 ${"0".repeat(40)}\t${path}`;
  const treeWith = (entries: readonly string[]) => {
    git(clone, ["update-index", "--index-info"], entries.map((entry) => `${entry}\n`).join(""));
    return git(clone, ["write-tree"]);
  };
  const removesLines = (path: string) => /^\d+\t[1-9]/.test(git(clone, ["diff", "--numstat", base, fix, "--", path]));
  git(clone, ["read-tree", base]);
  const buggy = treeWith(test_files.filter((path) => !path.endsWith(".go") && removesLines(path)).map(absent));
  return [buggy, treeWith(files.map((path) => git(clone, ["ls-tree", fix, "--", path]) || absent(path)))];
}

/** The branches `NAME-base` and `NAME`, whose words and authors are the same in every case. */
function writeCase(clone: string, task: Task, reversed: boolean, folder: string, name: string): Case["places"] {
  const trees = treesOf(clone, task);
  const [from, to] = reversed ? trees.toReversed() : trees;
  // Toolchains are chosen by the commit's age.
  const date = git(clone, ["log", "-1", "--format=%ct", task.base_commit]);
  const commit = (header: string, message: string) => {
    const person = `Developer <developer@example.com> ${date} +0000`;
    const text = `${header}\nauthor ${person}\ncommitter ${person}\n\n${message}\n`;
    return git(clone, ["hash-object", "-t", "commit", "-w", "--stdin"], text);
  };
  const root = commit(`tree ${git(clone, ["mktree"], "")}`, "Start");
  const main = commit(`tree ${from}\nparent ${root}`, "Add the code");
  const change = commit(`tree ${to}\nparent ${main}`, "Update the code");

  mkdirSync(folder, { recursive: true });
  git(folder, ["init", "--quiet", "--bare"]);
  git(folder, ["symbolic-ref", "HEAD", `refs/heads/${name}-base`]);
  // Some projects take their version from a tag, and will not install or test without one.
  const tag = git(clone, ["describe", "--tags", "--abbrev=0", "--always", task.base_commit]);
  const version = /^[0-9a-f]{40}$/.test(tag) ? [] : [`${root}:refs/tags/${tag}`];
  git(clone, [
    "push",
    "--quiet",
    folder,
    `${main}:refs/heads/${name}-base`,
    `${change}:refs/heads/${name}`,
    ...version,
  ]);

  return task.files.flatMap((path) =>
    [...git(folder, ["diff", "-U0", main, change, "--", path]).matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)].map(
      ([, line, count = "1"]) => ({ path, line: Number(line), endLine: Number(line) + Number(count) }),
    ),
  );
}
