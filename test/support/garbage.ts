import { setImmediate as nextTick } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** Waits a tick first, since what a weak reference gave in this one cannot go yet. */
export async function collectGarbage(): Promise<void> {
  await nextTick();
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
}
