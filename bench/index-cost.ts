import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Codebases } from "../src/codebase/codebase.js";
import { createGit } from "../src/git/git.js";
import { createLocalHost } from "../src/host/local-host.js";
import type { Repository } from "../src/ports/git.js";
import { fromDebian, RIPGREP } from "./index-corpus.js";

const MAIN = fileURLToPath(new URL("../dist/bundle/main.js", import.meta.url));
const BUILT_CODEBASES = new URL("../dist/codebase/codebases.js", import.meta.url).href;
const MS_PER_TICK = 10;

export interface Cost {
  readonly cpuSeconds: number;
  readonly wallSeconds: number;
  readonly peakMegabytes: number;
  readonly output: string;
}

/** What a process and its children cost. */
export function costOf(command: readonly string[], cwd: string, variables: Record<string, string> = {}): Cost {
  const { status, stdout, stderr } = spawnSync(
    fromDebian("time", "/usr/bin/time"),
    ["-f", "\n%U %S %e %M", ...command],
    {
      cwd,
      // Extra certificates would cost every Node process a tenth of a second, though none is used.
      env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...variables },
      encoding: "utf8",
      maxBuffer: 2 ** 28,
      stdio: ["ignore", "pipe", "pipe"],
    },
  );
  if (status !== 0) throw new Error(`${command.join(" ")} failed: ${stderr}`);
  const [user = 0, system = 0, wall = 0, kilobytes = 0] =
    stderr.trim().split("\n").at(-1)?.split(" ").map(Number) ?? [];
  return { cpuSeconds: user + system, wallSeconds: wall, peakMegabytes: kilobytes / 1024, output: stdout };
}

export const costOfPullwright = (args: readonly string[], cwd: string, home: string): Cost =>
  costOf([process.execPath, MAIN, ...args], cwd, { PULLWRIGHT_HOME: home });

/** Debian's ignore file hides the whole tree. */
export const ripgrep = (word: string, repo: string): Cost =>
  costOf(
    [RIPGREP, "--no-config", "--no-unicode", "--no-ignore", "--hidden", "--glob=!.git", "-n", "-w", word, "."],
    repo,
  );

export const describeCost = ({ cpuSeconds, wallSeconds, peakMegabytes }: Cost): string =>
  `${cpuSeconds.toFixed(2)} s of CPU, ${wallSeconds.toFixed(2)} s of wall time, ${peakMegabytes.toFixed(0)} MB`;

/** The CPU time so far of this process, its threads and its children, living or ended. */
function cpuMs(): number {
  const ticks = readFileSync("/proc/self/stat", "utf8").split(") ")[1]?.split(" ") ?? [];
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").split(" ").filter(Boolean);
  const living = children.map((pid) => Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, "utf8"), 10) / 1e6);
  const { user, system } = process.cpuUsage();
  const ended = (Number(ticks[13]) + Number(ticks[14])) * MS_PER_TICK;
  return living.reduce((sum, ms) => sum + ms, (user + system) / 1000 + ended);
}

/** The mean over `rounds`. */
export async function cpuMsOf(task: (round: number) => unknown, rounds = 1): Promise<number> {
  const before = cpuMs();
  for (let round = 0; round < rounds; round++) await task(round);
  return (cpuMs() - before) / rounds;
}

export function bytesIn(folder: string): number {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.reduce((sum, file) => sum + statSync(join(file.parentPath, file.name)).size, 0);
}

export interface Opened {
  readonly codebases: Codebases;
  readonly repository: Repository;
  readonly commit: string;
}

/** Brings the repository into the state folder's mirror, and gives the built indexes of that folder. */
export async function withIndexes<Result>(home: string, repo: string, use: (opened: Opened) => Promise<Result>) {
  const { createCodebases }: typeof import("../src/codebase/codebases.js") = await import(BUILT_CODEBASES);
  const repository = await createGit({ folder: join(home, "mirrors"), host: createLocalHost(process.env) }).open(repo);
  const codebases = createCodebases({ folder: home });
  try {
    return await use({ codebases, repository, commit: (await repository.pin()).commit });
  } finally {
    await codebases.close();
    await repository.close();
  }
}
