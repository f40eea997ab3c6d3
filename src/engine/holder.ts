import { randomUUID } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { errorCode } from "../domain/errors.js";

/** Names this process in a lease, so that a later process on the same machine can tell if it has died. */
export function thisHolder(): string {
  return [machine(), process.pid, startTime(process.pid) ?? ""].join("|");
}

/** For one of several holders in this process. */
export const uniqueHolder = (): string => `${thisHolder()}|${randomUUID()}`;

/** False where it cannot be known, as for another machine's process: its lease then has to expire. */
export function isHolderGone(holder: string): boolean {
  const [holderMachine, pid, started] = holder.split("|");
  if (holderMachine !== machine()) return false;
  if (started) return startTime(Number(pid)) !== started;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}

/** Containers can share a host name and a state folder without sharing process ids, and machines a name. */
function machine(): string {
  try {
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
    return `${hostname()} ${readlinkSync("/proc/self/ns/pid")} ${boot}`;
  } catch {
    return hostname();
  }
}

/** Tells a process from a later one with the same id. Undefined for a dead one, and where there is no /proc. */
function startTime(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return state === "Z" ? undefined : fields[18];
  } catch {
    return undefined;
  }
}
