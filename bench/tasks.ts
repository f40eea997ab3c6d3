import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";

const commit = z.string().regex(/^[0-9a-f]{40}$/);
const task = z.object({
  id: z.string().regex(/^\w[\w.-]*$/),
  repo: z.string().regex(/^\w[\w.-]*\/\w[\w.-]*$/),
  base_commit: commit,
  fix_commit: commit,
  files: z.array(z.string()).min(1),
  test_files: z.array(z.string()).default([]),
  text: z.string().default(""),
  fail_to_pass: z.array(z.string()),
});
export type Task = z.infer<typeof task>;

export function readTasks(file: string, ids: readonly string[]): Task[] {
  const lines = readFileSync(file, "utf8").split("\n");
  const tasks = lines.filter((line) => line.trim()).map((line) => task.parse(JSON.parse(line)));
  if (ids.length === 0) return tasks;
  return ids.map((id) => {
    const found = tasks.find((row) => row.id === id);
    if (!found) throw new Error(`${file} has no row ${id}.`);
    return found;
  });
}

export function git(folder: string, args: readonly string[], input?: string): string {
  const identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"];
  return execFileSync("git", ["-C", folder, ...identity, ...args], { input, encoding: "utf8" }).trim();
}

/** Borrows the objects of the given repository, which is never written to. */
export function scratchClone(repositories: string, { repo }: Task, scratch: string): string {
  const name = repo.replace("/", "+");
  const clone = join(scratch, name);
  if (existsSync(clone)) return clone;
  const source = [join(name, "repo"), name, repo].map((path) => resolve(repositories, path)).find(existsSync);
  if (!source) throw new Error(`${repositories} holds neither ${name} nor ${repo}.`);
  git(scratch, ["clone", "--quiet", "--bare", "--shared", source, clone]);
  return clone;
}
