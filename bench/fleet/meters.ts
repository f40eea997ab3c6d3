import type { Fleet } from "../../test/support/fleet.js";
import { dataMemoryOf, descendantsOf, read } from "../memory.js";

const TICKS_A_SECOND = 100;

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const familyOf = (pid: number): number[] => [pid, ...descendantsOf(pid)];

/** Its own time, and that of the children which it has waited for. */
function cpuOf(pid: number): number {
  const stat = read(`/proc/${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return sum(fields.slice(11, 15).map(Number)) / TICKS_A_SECOND;
}

export function machineCpu(): number {
  const [, user, nice, system, , , interrupts, soft] = read("/proc/stat").split(/\s+/, 8);
  return sum([user, nice, system, interrupts, soft].map(Number)) / TICKS_A_SECOND;
}

export type Reading = Awaited<ReturnType<typeof readMeters>>;

/** Running totals, of which only differences mean anything. */
export async function readMeters(fleet: Fleet, { requests, looks }: Record<"requests" | "looks", number>) {
  const cpuOfAll = (...pids: number[]) => sum(pids.flatMap(familyOf).map(cpuOf));
  const cpu = {
    workers: cpuOfAll(...fleet.workers.map(({ pid }) => pid)),
    server: cpuOfAll(fleet.server.pid),
    PostgreSQL: cpuOfAll(fleet.postgres.pid),
    Temporal: cpuOfAll(fleet.temporal.pid),
    fakes: cpuOf(process.pid),
  };
  const [database] = await fleet.query<Record<"bytes" | "transactions" | "notes", string>>(
    `select pg_database_size(datid) as bytes, xact_commit + xact_rollback as transactions,
       (select seq from audit_head) as notes
     from pg_stat_database where datname = current_database()`,
  );
  const metrics = await (await fetch(fleet.temporal.metricsUrl)).text();
  return {
    ...cpu,
    parts: sum(Object.values(cpu)),
    machine: machineCpu(),
    seconds: performance.now() / 1000,
    bytes: Number(database?.bytes),
    transactions: Number(database?.transactions),
    auditNotes: Number(database?.notes),
    actions: sum(Array.from(metrics.matchAll(/^action(?:_total)?\{.*\} (\S+)$/gm), ([, count]) => Number(count))),
    forgeRequests: requests,
    looks,
  };
}

export type Memory = ReturnType<typeof memoryByPart>;

/** In MB, without the workers' children, which come and go. */
export const memoryByPart = (fleet: Fleet) => ({
  workers: sum(fleet.workers.map(({ pid }) => dataMemoryOf(pid))),
  server: dataMemoryOf(fleet.server.pid),
  PostgreSQL: sum(familyOf(fleet.postgres.pid).map(dataMemoryOf)),
  Temporal: sum(familyOf(fleet.temporal.pid).map(dataMemoryOf)),
});
