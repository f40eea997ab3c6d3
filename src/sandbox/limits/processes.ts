import { readdirSync, readlinkSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { SandboxCommand } from "../../ports/sandbox.js";
import type { Limit, Meter } from "../supervisor.js";
import { attempt, counterIn, readSystemFile } from "../system-files.js";

const TICKS_PER_SECOND = 100;
const BLOCKS_PER_KILOBYTE = 2;
const LONGEST_DEATH_MS = 10_000;

/** The fields of /proc/PID/stat from the third, the state. The second is a name that may hold anything. */
function statOf(folder: string): string[] {
  const line = readSystemFile(`${folder}/stat`) ?? "";
  return line ? line.slice(line.lastIndexOf(")") + 2).split(" ") : [];
}
const STATE = 0;
const OWN_AND_CHILDREN_TICKS = [11, 12, 13, 14];
const THREADS = 17;
const START_TIME = 19;
const RESIDENT_PAGES = 21;
const PAGE_BYTES = 4096;

/** The processes of one PID namespace, seen through its first process's own /proc. */
export class ProcessNamespace {
  readonly #init: number;
  readonly #startTime: string | undefined;

  constructor(init: number) {
    this.#init = init;
    this.#startTime = statOf(`/proc/${init}`)[START_TIME];
  }

  /** The host's way to a path in the sandbox. */
  pathTo(path: string): string {
    return `/proc/${this.#init}/root${path}`;
  }

  folders(): string[] {
    const names = attempt(() => readdirSync(this.pathTo("/proc"))) ?? [];
    return names.filter((name) => /^\d+$/.test(name)).map((name) => this.pathTo(`/proc/${name}`));
  }

  *openFiles(): Iterable<string> {
    for (const folder of this.folders()) {
      for (const name of attempt(() => readdirSync(`${folder}/fd`)) ?? []) yield `${folder}/fd/${name}`;
    }
  }

  /** The kernel ends every other process of the namespace before it lets the first one end. */
  async end(): Promise<void> {
    if (this.#isAlive()) attempt(() => process.kill(this.#init, "SIGKILL"));
    const deadline = performance.now() + LONGEST_DEATH_MS;
    while (this.#isAlive() && performance.now() < deadline) await sleep(1);
  }

  #isAlive(): boolean {
    const stat = statOf(`/proc/${this.#init}`);
    return stat.length > 0 && stat[START_TIME] === this.#startTime && stat[STATE] !== "Z";
  }
}

/** Adds up what a namespace's processes use. `countsMemory` is for when no cgroup does. */
export function createProcessMeter(
  namespace: ProcessNamespace,
  { limits, onUsage }: SandboxCommand,
  countsMemory: boolean,
): Meter {
  const check = async (): Promise<Limit | undefined> => {
    const folders = namespace.folders();
    const stats = folders.map(statOf);
    const total = (field: number) => stats.reduce((sum, stat) => sum + Number(stat[field] ?? 0), 0);
    if (total(THREADS) > limits.processes) return "processes";
    const ticks = OWN_AND_CHILDREN_TICKS.reduce((sum, field) => sum + total(field), 0);
    const cpuSeconds = ticks / TICKS_PER_SECOND;
    onUsage?.({ cpuSeconds, memoryBytes: total(RESIDENT_PAGES) * PAGE_BYTES });
    if (cpuSeconds > limits.cpuSeconds) return "cpu";
    if (!countsMemory) return undefined;
    const kilobytes = limits.memoryMb * 1024;
    const isOver = memoryFileKilobytes(namespace) > kilobytes || (await usesMoreThan(kilobytes, folders));
    return isOver ? "memory" : undefined;
  };
  return { check, finish: () => namespace.end().then(() => undefined) };
}

/** Memory in a `memfd` shows in no process's figures unless it is mapped. gVisor keeps all of a command's there. */
function memoryFileKilobytes(namespace: ProcessNamespace): number {
  const blocksByFile = new Map<number, number>();
  for (const path of namespace.openFiles()) {
    const stats = attempt(() => (readlinkSync(path).startsWith("/memfd:") ? statSync(path) : undefined));
    if (stats) blocksByFile.set(stats.ino, stats.blocks);
  }
  return [...blocksByFile.values()].reduce((sum, blocks) => sum + blocks, 0) / BLOCKS_PER_KILOBYTE;
}

async function usesMoreThan(kilobytes: number, folders: readonly string[]): Promise<boolean> {
  const add = (text: string | undefined, names: string[]) =>
    names.reduce((sum, name) => sum + counterIn(text, name), 0);
  const resident = folders.map((folder) => add(readSystemFile(`${folder}/status`), ["RssAnon", "RssShmem", "VmSwap"]));
  if (resident.reduce((sum, each) => sum + each, 0) <= kilobytes) return false;

  // Forked workers share pages, which the cheap figure counts once for each of them.
  let shared = 0;
  for (const [index, folder] of folders.entries()) {
    const rollup = await readFile(`${folder}/smaps_rollup`, "utf8").catch(() => "");
    shared += rollup.includes("Pss_Anon") ? add(rollup, ["Pss_Anon", "Pss_Shmem", "SwapPss"]) : (resident[index] ?? 0);
  }
  return shared > kilobytes;
}
