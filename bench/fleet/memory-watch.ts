import type { Fleet } from "../../test/support/fleet.js";
import { type Figure, median } from "../figure.js";
import type { Load } from "./load.js";
import { type Memory, machineCpu, memoryByPart } from "./meters.js";

const SAMPLES = 120;
const SAMPLES_A_LINE = 8;
const LEAST_GAP_MS = 2000;
const PARTS = ["workers", "server", "PostgreSQL", "Temporal"] as const;

/** Samples memory for `minutes`, and says meanwhile how the load stands. Gives what stops it. */
export function watchMemory(fleet: Fleet, { tally }: Load, minutes: number): () => Figure[] {
  const samples = [memoryByPart(fleet)];
  const everyMs = Math.max(LEAST_GAP_MS, (minutes * 60_000) / SAMPLES);
  const [start, rightBefore] = [performance.now(), tally.right];
  let cpu = machineCpu();
  const timer = setInterval(() => {
    const sample = memoryByPart(fleet);
    if ((samples.push(sample) - 1) % SAMPLES_A_LINE !== 0) return;
    const cores = (1000 * (machineCpu() - cpu)) / (SAMPLES_A_LINE * everyMs);
    cpu = machineCpu();
    const underWay = tally.fixes + tally.reviews - tally.right - tally.failed;
    console.error(
      `  ${Math.round((performance.now() - start) / 1000)} s: ${tally.right - rightBefore} done, ${underWay} under way, ` +
        `${cores.toFixed(2)} cores busy. MB: ${PARTS.map((part) => `${part} ${Math.round(sample[part])}`).join(", ")}`,
    );
  }, everyMs);
  return () => {
    clearInterval(timer);
    return PARTS.map((part) => growthOf(part, samples));
  };
}

function growthOf(part: keyof Memory, samples: readonly Memory[]): Figure {
  const third = samples.length / 3;
  const [first = 0, middle = 0, last = 0] = [0, 1, 2].map((index) =>
    median(samples.slice(Math.round(index * third), Math.round((index + 1) * third)).map((sample) => sample[part])),
  );
  return {
    name: `Memory of ${part}, last third over middle third (${[first, middle, last].map(Math.round).join(", ")} MB)`,
    value: last / middle,
    unit: "x",
    // The other two fill caches of their own, up to their settings.
    target: part === "workers" || part === "server" ? { atMost: 1.1 } : undefined,
  };
}
