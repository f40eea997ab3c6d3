import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { Repository } from "../src/ports/git.js";
import type { Workspace } from "../src/workspace/workspace.js";
import { makeFolder, removeFolder } from "../test/support/folders.js";
import { createParts } from "../test/support/parts.js";
import { type Figure, median } from "./figure.js";
import { kernel, warmHome } from "./index-corpus.js";

const execute = promisify(execFile);
const ROUNDS = 31;
const PEER_ROUNDS = 7;
const CHANGED_FILES = 20;

export async function workspaceFigures(): Promise<Figure[]> {
  const [repo, home] = [await kernel(), await warmHome()];
  const { git, workspaces } = createParts(home);
  // What an interrupted benchmark left would count as this one's use of the disk.
  await workspaces.clean(Infinity);
  const repository = await git.open(repo);
  const { commit } = await repository.pin();
  const paths = await scatteredFiles(repository, commit);
  const start = async (baseCommit: string) => {
    const workspace = await workspaces.open({ repository, baseCommit, changes: [] });
    await succeed(workspace, "true");
    return workspace;
  };
  await (await start(commit)).dispose();
  const peer = await worktree(repo, commit, paths);

  const together = await neighbouringFiles(repository, commit, paths);
  async function round(changed: readonly string[]) {
    const started = await timed(() => start(commit));
    const kilobytes = await diskUse(join(home, "workspaces"));
    await succeed(started.result, appendTo(changed));
    const found = await timed(() => started.result.changedPaths());
    const read = await timed(() => started.result.changes());
    if (found.result.length !== changed.length) throw new Error(`${found.result.length} changes were found.`);
    await started.result.dispose();
    return { startMs: started.wallMs, kilobytes, changesMs: found.cpuMs, readMs: read.cpuMs };
  }
  const [rounds, scattered] = [[await round(together)], [await round(paths)]];
  while (rounds.length < ROUNDS) {
    rounds.push(await round(together));
    scattered.push(await round(paths));
  }
  const next = await commitOver(repository, commit, paths);
  const moved = await timed(() => start(next));
  const status = await timed(() => succeed(moved.result, "changes=$(git status --short) && [[ -z $changes ]]"));
  await moved.result.dispose();
  await repository.close();

  const startMs = median(rounds.map((round) => round.startMs));
  const changesFigure = (what: string, measured: typeof rounds): Figure => {
    const cpuMs = median(measured.map((round) => round.changesMs));
    const readMs = median(measured.map((round) => round.readMs));
    const name = `Finding ${what} (${cpuMs.toFixed(1)} CPU-ms; reading them adds ${readMs.toFixed(1)}), times quicker`;
    return { name, value: peer.statusMs / cpuMs, unit: "x", peer: `git status, ${peer.statusMs.toFixed(0)} CPU-ms` };
  };
  return [
    {
      name: `A workspace's start and first command (${startMs.toFixed(0)} ms), times quicker`,
      value: peer.addMs / startMs,
      unit: "x",
      target: { atLeast: 100 },
      peer: `git worktree add, ${peer.addMs.toFixed(0)} ms`,
    },
    {
      name: "A new workspace on disk",
      value: median(rounds.map((round) => round.kilobytes)) / 1024,
      unit: "MB",
      target: { atMost: 1 },
      peer: `a worktree, ${(peer.kilobytes / 1024).toFixed(0)} MB`,
    },
    { ...changesFigure(`${together.length} changed files in one folder`, rounds), target: { atLeast: 100 } },
    { ...changesFigure(`${paths.length} changed files all over the tree`, scattered), target: { atLeast: 100 } },
    { name: `The first workspace after the branch moved by ${paths.length} files`, value: moved.wallMs, unit: "ms" },
    {
      name: "Its first git status, in the sandbox",
      value: status.wallMs,
      unit: "ms",
      peer: `in a worktree, ${peer.statusWallMs.toFixed(0)} ms`,
    },
  ];
}

/** Spread evenly over the tree, so that nearly each lies in a folder of its own. */
export async function scatteredFiles(repository: Repository, commit: string): Promise<string[]> {
  const entries = [...(await (await repository.tree(commit)).entries()).values()];
  const plain = entries.filter(({ path, mode }) => mode === "100644" && /^[\w/-]+\.\w+$/.test(path));
  return plain.filter((_, index) => index % Math.ceil(plain.length / CHANGED_FILES) === 0).map(({ path }) => path);
}

/** From the folder of the first of `paths` that has enough. */
async function neighbouringFiles(repository: Repository, commit: string, paths: readonly string[]): Promise<string[]> {
  const tree = await repository.tree(commit);
  for (const folder of paths.map((path) => dirname(path))) {
    const files = (await tree.pathsIn(folder)).filter((path) => dirname(path) === folder && /^[\w/-]+\.c$/.test(path));
    if (files.length >= CHANGED_FILES) return files.slice(0, CHANGED_FILES);
  }
  throw new Error("No folder has enough files.");
}

/** A commit that was never seen before. It exists only in the mirror. */
export async function commitOver(repository: Repository, parent: string, paths: readonly string[]): Promise<string> {
  const [base, at] = [await repository.tree(parent), Date.now()];
  const changes = await Promise.all(
    paths.map(async (path) => {
      const content = Buffer.from(`${await base.read(path)}\n${at}\n`);
      return { path, mode: "100644", content } as const;
    }),
  );
  const author = { name: "Benchmark", email: "benchmark@example.com" };
  return repository.commit({ tree: await repository.writeTree(parent, changes), parent, message: "Move", author, at });
}

const appendTo = (paths: readonly string[]): string => paths.map((path) => `echo >> ./${path}`).join(" && ");

async function succeed(workspace: Workspace, script: string): Promise<void> {
  const { exitCode, output } = await workspace.exec({ script });
  if (exitCode !== 0) throw new Error(`${script} failed: ${output}`);
}

async function timed<Result>(task: () => Promise<Result>) {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const result = await task();
  const { user, system } = process.cpuUsage(cpu);
  return { result, wallMs: performance.now() - start, cpuMs: (user + system) / 1000 };
}

const diskUse = async (folder: string): Promise<number> =>
  Number.parseInt((await execute("du", ["-sk", folder])).stdout, 10);

async function worktree(repo: string, commit: string, paths: readonly string[]) {
  const folder = makeFolder();
  const [clone, cwd] = [join(folder, "clone.git"), join(folder, "worktree")];
  try {
    await execute("git", ["clone", "--quiet", "--bare", "--shared", repo, clone]);
    const added = await timed(() => execute("git", ["worktree", "add", "-q", "--detach", cwd, commit], { cwd: clone }));
    // Git hashes again what is as new as its index, until a later status has rewritten that.
    await execute("bash", ["-c", `sleep 1 && git status --short && ${appendTo(paths)}`], { cwd });
    const times: number[][] = [];
    for (let round = 0; round < PEER_ROUNDS; round++) {
      const { stderr } = await execute("bash", ["-c", "TIMEFORMAT='%R %U %S'; time git status --short"], { cwd });
      times.push(stderr.split(" ").map((seconds) => 1000 * Number(seconds.replace(",", "."))));
    }
    return {
      addMs: added.wallMs,
      kilobytes: await diskUse(cwd),
      statusWallMs: median(times.map(([wall = 0]) => wall)),
      statusMs: median(times.map(([, user = 0, system = 0]) => user + system)),
    };
  } finally {
    removeFolder(folder);
  }
}
