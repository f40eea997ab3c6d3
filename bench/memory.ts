import { readdirSync, readFileSync } from "node:fs";

const SAMPLE_MS = 500;

export function read(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    // The process has ended.
    return "";
  }
}

const megabytes = (text: string, field: string): number =>
  Number(new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(text)?.[1] ?? 0) / 1024;

export function descendantsOf(root: number): number[] {
  const parents = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      const stat = read(`/proc/${pid}/stat`);
      return { pid: Number(pid), parent: Number(stat.slice(stat.lastIndexOf(")") + 2).split(" ")[1]) };
    });
  const family = [root];
  for (const member of family) family.push(...parents.filter(({ parent }) => parent === member).map(({ pid }) => pid));
  return family.slice(1);
}

/** In MB. Shared pages count by their share. */
const memoryOf = (pid: number): number => megabytes(read(`/proc/${pid}/smaps_rollup`), "Pss");

/** The same without mapped files, whose pages the kernel drops and reads again as it likes. */
export function dataMemoryOf(pid: number): number {
  const text = read(`/proc/${pid}/smaps_rollup`);
  return megabytes(text, "Pss_Anon") + megabytes(text, "Pss_Shmem");
}

/** Mounts, cached names, page tables and stacks. Only the whole machine's can be read. */
function kernelMemory(): number {
  const text = read("/proc/meminfo");
  return megabytes(text, "Slab") + megabytes(text, "PageTables") + megabytes(text, "KernelStack");
}

/**
 * The peak, in MB, of what `work` starts: the proportional set size of every process below this one, sandboxes
 * included, plus the growth of the kernel's own memory. The page cache is left out.
 */
export async function peakMemory(work: () => Promise<unknown>) {
  const [kernelBefore, others] = [kernelMemory(), new Set(descendantsOf(process.pid))];
  let peak = { total: 0, kernel: 0, processes: 0 };
  const sampler = setInterval(() => {
    const pids = descendantsOf(process.pid).filter((pid) => !others.has(pid));
    const kernel = Math.max(0, kernelMemory() - kernelBefore);
    const total = pids.reduce((sum, pid) => sum + memoryOf(pid), kernel);
    if (total > peak.total) peak = { total, kernel, processes: pids.length };
  }, SAMPLE_MS);
  await work().finally(() => clearInterval(sampler));
  return peak;
}
