import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { z } from "zod";
import { percentile } from "../src/app/dashboard/percentile.js";
import { startFakeAnthropic } from "../test/support/fake-anthropic.js";
import { type Fleet, startFleet } from "../test/support/fleet.js";
import { makeFolder, removeFolder } from "../test/support/folders.js";
import { type Figure, median } from "./figure.js";
import { capacityFigures } from "./fleet/capacity.js";
import { HOOK_SECRET, startForge } from "./fleet/forge.js";
import { createLoad, filesOf, inTheMix, RUNS_A_SECOND, SCRIPT } from "./fleet/load.js";
import { memoryByPart, type Reading, readMeters } from "./fleet/meters.js";

const positive = z.coerce.number().positive();
const optionsShape = z.object({
  minutes: positive.default(15),
  /** A little over the target, since the last runs end after the last have started. */
  speed: positive.default(3.1),
  repositories: positive.int().default(3000),
  /** Of the saturation phase. Half as many reviews, and an eighth as many fixes, give the costs of each kind. */
  burst: positive.int().min(8).default(96),
});
type Options = z.infer<typeof optionsShape>;

const WORKERS = 2;
const AT_ONCE = 12;
/** Webhooks bring the work. Polls, at this much of the day's time apart, catch what they miss. */
const POLL_SECONDS = 900;
const PARTS = ["workers", "server", "PostgreSQL", "Temporal", "fakes"] as const;
/** For the looks that follow a merge, and for PostgreSQL's counters to be written. */
const SETTLE_MS = 2500;

/** Takes --minutes, --speed, --repositories and --burst. */
export default async function fleetBenchmark(args: readonly string[]): Promise<Figure[]> {
  const flags = Object.fromEntries(Object.keys(optionsShape.shape).map((name) => [name, { type: "string" } as const]));
  const options = optionsShape.parse(parseArgs({ args: [...args], options: flags }).values);
  const paths = Array.from({ length: options.repositories }, (_, index) => `acme/shop-${index}`);
  const folder = makeFolder();
  const forge = await startForge(folder, filesOf);
  const model = await startFakeAnthropic((request) => {
    model.requests.length = 0;
    return SCRIPT(request);
  });
  const work = { kind: "gitea", url: forge.url, repositories: paths, webhookSecretVariable: "HOOK_SECRET" };
  const limits = { concurrentRuns: 2, concurrentReviews: 4, dailyUsd: 1e6 };
  const fleet = await startFleet({
    workers: WORKERS,
    isDurable: true,
    variables: { ...model.variables, GITEA_TOKEN: "a-token-only-for-the-benchmark", HOOK_SECRET },
    settings: {
      forges: { work },
      review: { automatic: true },
      service: { ...limits, pollSeconds: POLL_SECONDS / options.speed },
    },
  });
  try {
    forge.hook.url = `${fleet.server.url}/webhooks/work`;
    return await measure(fleet, forge, createLoad(forge, paths), options);
  } finally {
    for (const line of [...fleet.troubles(), ...Array.from(forge.unknownRoutes, (name) => `No route: ${name}`)])
      console.error(line);
    await fleet.stop();
    forge.close();
    await model.close();
    removeFolder(folder);
  }
}

async function measure(
  fleet: Fleet,
  { counts }: Awaited<ReturnType<typeof startForge>>,
  load: ReturnType<typeof createLoad>,
  { minutes, speed, repositories, burst }: Options,
): Promise<Figure[]> {
  /** What `work` adds to each meter. Its `seconds` end with the work, not with the settling. */
  async function phase(name: string, work: () => Promise<unknown>): Promise<Reading> {
    console.error(`${new Date().toISOString()} ${name}`);
    const before = await readMeters(fleet, counts.requests);
    await work();
    const seconds = performance.now() / 1000;
    await sleep(SETTLE_MS);
    const after = { ...(await readMeters(fleet, counts.requests)), seconds };
    const meters = Object.keys(after) as (keyof Reading)[];
    const cost = Object.fromEntries(meters.map((meter) => [meter, after[meter] - before[meter]])) as Reading;
    console.error(`  CPU seconds: ${byPart(cost, 1)}`);
    return cost;
  }
  await phase("Polling every repository, and warming up", async () => {
    // Each is asked once for its tickets, and twice for its pull requests.
    while (counts.polls < 3 * repositories) await sleep(200);
    await load.flood(4 * WORKERS, AT_ONCE, (index) => (index % 4 === 1 ? "fix" : "review"));
  });
  const idle = await phase("Idle", () => sleep(SETTLE_MS));
  const reviews = await phase("Reviews alone", () => load.flood(burst >> 1, AT_ONCE, () => "review"));
  const fixes = await phase("Fixes alone", () => load.flood(burst >> 3, AT_ONCE, () => "fix"));

  const count = Math.ceil(60 * minutes * speed * RUNS_A_SECOND);
  const samples: ReturnType<typeof memoryByPart>[] = [];
  const sampler = setInterval(() => samples.push(memoryByPart(fleet)), Math.max(5000, minutes * 500));
  let times: number[] = [];
  const steady = await phase(`The day's mix: ${count} runs in ${minutes} minutes`, async () => {
    times = await load.steady(count, speed * RUNS_A_SECOND).finally(() => clearInterval(sampler));
  });
  const saturated = await phase("Saturation", () => load.flood(burst, AT_ONCE, inTheMix));

  const speedOf = (runs: number, { seconds }: Reading): number => runs / seconds / RUNS_A_SECOND;
  return [
    { name: `Speed held over ${count} runs`, value: speedOf(count, steady), unit: "x", target: { atLeast: 3 } },
    { name: "Runs that failed or gave a wrong result", value: load.tally.failed, unit: "", target: { atMost: 0 } },
    { name: "From webhook to result, median", value: median(times), unit: "s" },
    { name: "From webhook to result, p95", value: percentile(Float64Array.from(times), 0.95) ?? 0, unit: "s" },
    ...memoryFigures(samples),
    { name: `The most that it holds, over ${burst} runs`, value: speedOf(burst, saturated), unit: "x" },
    ...costFigures("A run of the mix, with polls and idling", steady, count),
    ...costFigures("A review", reviews, burst >> 1),
    ...costFigures("A fix, to its merge", fixes, burst >> 3),
    ...costFigures("An idle second", idle, (2 * SETTLE_MS) / 1000),
    ...capacityFigures({ cost: fixes, count: burst >> 3 }, { cost: reviews, count: burst >> 1 }),
  ];
}

function memoryFigures(samples: readonly ReturnType<typeof memoryByPart>[]): Figure[] {
  const third = Math.floor(samples.length / 3);
  return (["workers", "server", "PostgreSQL", "Temporal"] as const).map((part) => {
    const [first = 0, middle = 0, last = 0] = [0, 1, 2].map((index) =>
      median(samples.slice(index * third, (index + 1) * third).map((sample) => sample[part])),
    );
    return {
      name: `Memory of ${part}, last third over middle third (${[first, middle, last].map(Math.round).join(", ")} MB)`,
      value: last / middle,
      unit: "x",
      // The other two fill caches of their own, up to their settings.
      target: part === "workers" || part === "server" ? { atMost: 1.1 } : undefined,
    };
  });
}

const byPart = (cost: Reading, count: number): string =>
  PARTS.map((part) => `${part} ${(cost[part] / count).toFixed(3)}`).join(", ");

function costFigures(subject: string, cost: Reading, count: number): Figure[] {
  const figure = (name: string, total: number, unit = ""): Figure => ({
    name: `${subject}: ${name}`,
    value: total / count,
    unit,
  });
  return [
    figure(`CPU (${byPart(cost, count)})`, cost.parts, "s"),
    figure("CPU of the whole machine", cost.machine, "s"),
    figure("database growth", cost.bytes / 1024, "KB"),
    figure("transactions", cost.transactions),
    figure("Temporal actions", cost.actions),
    figure("forge API requests", cost.forgeRequests),
  ];
}
