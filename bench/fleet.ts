import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { z } from "zod";
import { percentile } from "../src/app/dashboard/percentile.js";
import { startFakeAnthropic } from "../test/support/fake-anthropic.js";
import { type Fleet, startFleet } from "../test/support/fleet.js";
import { makeFolder, removeFolder } from "../test/support/folders.js";
import { type Figure, median } from "./figure.js";
import { type Costs, capacityFigures } from "./fleet/capacity.js";
import { HOOK_SECRET, startForge } from "./fleet/forge.js";
import { createLoad, filesOf, inTheMix, type Kind, type Load, RUNS_A_SECOND, SCRIPT } from "./fleet/load.js";
import { watchMemory } from "./fleet/memory-watch.js";
import { type Reading, readMeters } from "./fleet/meters.js";

const positive = z.coerce.number().positive();
const optionsShape = z.object({
  minutes: positive.default(15),
  /** A little over the target, since the last runs end after the last have started. */
  speed: positive.default(3.1),
  repositories: positive.int().default(3000),
  /** Of the saturation phase. Half as many reviews, and an eighth as many fixes, give the costs of each kind. */
  burst: positive.int().min(8).default(64),
});
type Options = z.infer<typeof optionsShape>;

const WORKERS = 2;
const AT_ONCE = 12;
/** Webhooks bring the work. Polls, at this much of the day's time apart, catch what they miss. */
const POLL_SECONDS = 900;
const PARTS = ["workers", "server", "PostgreSQL", "Temporal", "fakes"] as const;
/** For the looks that follow a merge, and for PostgreSQL's counters to be written. */
const SETTLE_MS = 2500;
/** Its open pull request is looked at again and again, to give the cost of a look. */
const WATCHED = "acme/shop-0";
const FIRST_POLL_MS = 240_000;

/** Takes --minutes, --speed, --repositories and --burst. */
export default async function* fleetBenchmark(args: readonly string[]): AsyncGenerator<Figure> {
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
      repositories: { [WATCHED]: { follow: { lookSeconds: 0.05 } } },
      service: { ...limits, pollSeconds: POLL_SECONDS / options.speed },
    },
  });
  try {
    forge.hook.url = `${fleet.server.url}/webhooks/work`;
    yield* measure(fleet, forge, createLoad(forge, paths), options);
  } finally {
    for (const line of [...fleet.troubles(), ...Array.from(forge.unknownRoutes, (name) => `No route: ${name}`)])
      console.error(line);
    await fleet.stop();
    forge.close();
    await model.close();
    removeFolder(folder);
  }
}

async function* measure(
  fleet: Fleet,
  { counts }: Awaited<ReturnType<typeof startForge>>,
  load: Load,
  { minutes, speed, repositories, burst }: Options,
): AsyncGenerator<Figure> {
  /** What `work` adds to each meter, and the times that it gives. Its `seconds` end with the work, not the settling. */
  async function phase(name: string, work: () => Promise<number[]>) {
    console.error(`${new Date().toISOString()} ${name}`);
    const before = await readMeters(fleet, counts);
    const times = await work();
    const seconds = performance.now() / 1000;
    await sleep(SETTLE_MS);
    const after = { ...(await readMeters(fleet, counts)), seconds };
    const meters = Object.keys(after) as (keyof Reading)[];
    const cost = Object.fromEntries(meters.map((meter) => [meter, after[meter] - before[meter]])) as Reading;
    return { cost, times, count: times.length };
  }
  const speedOf = (name: string, { cost, count }: Costs): Figure => ({
    name: `${name}: ${count} runs in ${Math.round(cost.seconds)} s, with ${(cost.machine / cost.seconds).toFixed(2)} cores busy`,
    value: count / cost.seconds / RUNS_A_SECOND,
    unit: "x",
  });

  const poll = await phase("Polling every repository", async () => {
    // Each is asked once for its tickets, and twice for its pull requests.
    for (const deadline = Date.now() + FIRST_POLL_MS; counts.polls < 3 * repositories; await sleep(200)) {
      if (Date.now() > deadline) throw new Error(`The first poll got only through ${counts.polls} requests.`);
    }
    return [];
  });
  yield { name: `The first poll of ${repositories} repositories`, value: poll.cost.seconds, unit: "s" };
  await phase("Warming up", () => load.flood(4 * WORKERS, AT_ONCE, (index) => (index % 4 === 1 ? "fix" : "review")));

  // These four end before the next poll begins.
  const idle = await phase("Idle", () => sleep(SETTLE_MS, []));
  yield* costFigures("An idle second", { ...idle, count: (2 * SETTLE_MS) / 1000 });
  const reviews = await phase("Reviews alone", () => load.flood(burst >> 1, AT_ONCE, () => "review"));
  yield* costFigures("A review", reviews);
  const fixes = await phase("Fixes alone", () => load.flood(burst >> 3, AT_ONCE, () => "fix"));
  yield* costFigures("A fix, to its merge", fixes);
  let looks = idle.cost;
  await load.timed("fix", WATCHED, async () => {
    await sleep(SETTLE_MS);
    looks = (await phase("Looks alone", () => sleep(SETTLE_MS, []))).cost;
  });
  yield* costFigures("A look at an open pull request", { cost: looks, count: looks.looks });
  yield* capacityFigures(fixes, reviews, { cost: looks, count: looks.looks });

  const count = Math.ceil(60 * minutes * speed * RUNS_A_SECOND);
  const memoryFigures = watchMemory(fleet, load, minutes);
  const steady = await phase(`The day's mix: ${count} runs in ${minutes} minutes`, () =>
    load.steady(count, speed * RUNS_A_SECOND),
  );
  yield { ...speedOf("Speed held", steady), target: { atLeast: 3 } };
  yield { name: "From webhook to result, median", value: median(steady.times), unit: "s" };
  yield {
    name: "From webhook to result, p95",
    value: percentile(Float64Array.from(steady.times), 0.95) ?? 0,
    unit: "s",
  };
  yield* memoryFigures();
  yield* costFigures("A run of the mix, with polls and idling", steady);
  yield* faultFigures("So far", fleet, load);

  const saturated = await phase("Saturation", () => load.flood(burst, AT_ONCE, inTheMix));
  yield speedOf("The most that it holds", saturated);
  yield* faultFigures("In all", fleet, load);
}

/** The forge sees only comments. The store shows that sandboxes ran the tests behind them. */
async function* faultFigures(when: string, fleet: Fleet, { tally }: Load): AsyncGenerator<Figure> {
  const runsWith = (kind: Kind, verdict: string): string =>
    `(select count(distinct id) from proofs join runs on id = run_id where kind = '${kind}' and verdict = '${verdict}')`;
  const [shown] = await fleet.query<{
    count: string;
  }>(`select ${runsWith("fix", "proven")} + ${runsWith("review", "checked")}
    + (select count(*) from findings where posted::json #>> '{finding,evidence}' = 'reproduced') as count`);
  const { fixes, reviews, faults, failed } = tally;
  const counts = {
    [`of ${fixes} fixes and ${reviews} reviews, failed, late or wrong`]: failed,
    "proofs and reproductions that the store lacks": Math.abs(fixes + reviews + faults - Number(shown?.count)),
    "processes that ended by themselves": fleet.crashes(),
  };
  for (const [name, value] of Object.entries(counts))
    yield { name: `${when}: ${name}`, value, unit: "", target: { atMost: 0 } };
}

const byPart = (cost: Reading, count: number): string =>
  PARTS.map((part) => `${part} ${(cost[part] / count).toFixed(3)}`).join(", ");

function costFigures(subject: string, { cost, count }: Costs): Figure[] {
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
    figure("audit notes", cost.auditNotes),
    figure("Temporal actions", cost.actions),
    figure("forge API requests", cost.forgeRequests),
  ];
}
