import { realpath, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { PullwrightError } from "../domain/errors.js";
import type { ObjectFormat } from "./layout.js";
import type { GitRunner } from "./runner.js";

/** Git repeats an option that it does not know, which marks the end of a path that may hold line breaks. */
const END = "--end-of-the-path";

export interface LocalPlace {
  /** The top of the working tree, or else the git folder. */
  readonly root: string;
  /** Shared by linked worktrees: it holds the objects and the branches. */
  readonly commonFolder: string;
  readonly format: ObjectFormat;
  readonly bare: boolean;
  readonly hasWorkingTree: boolean;
  /** Runs in `root`, and cannot reach another repository. */
  readonly git: GitRunner;
}

export async function findLocalPlace(user: GitRunner, path: string): Promise<LocalPlace> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) {
    throw new PullwrightError("usage", `There is no folder ${path}.`, "Give a git repository's folder or URL.");
  }
  const git = user.with({ cwd: path, variables: { GIT_ALLOW_PROTOCOL: "none" } });
  const questions = ["--show-object-format", "--is-bare-repository", "--is-inside-work-tree", "--git-common-dir"];
  const facts = await git.attempt(["rev-parse", "--path-format=absolute", ...questions, END, "--show-cdup"]);
  if (!facts.ok) throw unusable(path, facts.message);
  const [answers = "", wayUp = ""] = facts.output.toString().split(`\n${END}\n`);
  const [format, bare, inside, ...folder] = answers.split("\n");
  const commonFolder = await realpath(folder.join("\n"));
  const root = inside === "true" ? resolve(await realpath(path), wayUp.trimEnd()) : commonFolder;
  return {
    root,
    commonFolder,
    format: format === "sha256" ? "sha256" : "sha1",
    bare: bare === "true",
    hasWorkingTree: root !== commonFolder,
    git: git.with({ cwd: root }),
  };
}

function unusable(path: string, message: string): PullwrightError {
  const cure = /git config --global --add safe\.directory .*/.exec(message)?.[0];
  if (cure) return new PullwrightError("config", `${path} belongs to another user.`, `If you trust it, run: ${cure}`);
  const cause = `${path} is not a git repository that git can read: ${message}`;
  return new PullwrightError("usage", cause, "Run this in a repository, or name one with --repo.");
}
