import { execFileSync } from "node:child_process";
import "../test/support/clear-environment.js";
import { type Figure, meetsTarget } from "./figure.js";

/** A long one yields each figure as it has it. */
type Benchmark = (args: readonly string[]) => Promise<Figure[]> | AsyncIterable<Figure>;

const BENCHMARKS: Readonly<Record<string, () => Promise<{ default: Benchmark }>>> = {
  campaign: () => import("./campaign.js"),
  canary: () => import("./canary.js"),
  "campaign-upgrade": () => import("./campaign-upgrade.js"),
  commands: () => import("./commands.js"),
  admission: () => import("./admission.js"),
  dashboard: () => import("./dashboard.js"),
  "eval-controls": () => import("./eval-controls.js"),
  fixes: () => import("./fixes.js"),
  "local-model": () => import("./local-model.js"),
  localise: () => import("./localise.js"),
  "localise-meaning": () => import("./localise-meaning.js"),
  faults: () => import("./faults.js"),
  fleet: () => import("./fleet.js"),
  "fleet-faults": () => import("./fleet-faults.js"),
  harness: () => import("./harness.js"),
  index: () => import("./index.js"),
  impacted: () => import("./impacted.js"),
  review: () => import("./review.js"),
  "review-cases": () => import("./review-cases.js"),
  service: () => import("./service.js"),
  verify: () => import("./verify.js"),
};

const rounded = (value: number): string => String(Number(value.toPrecision(3)));

function describe(figure: Figure): string {
  const { name, value, unit, target, peer } = figure;
  const mark = target ? (meetsTarget(figure) ? "ok  " : "MISS") : "    ";
  const goal = target && ("atMost" in target ? `at most ${target.atMost}` : `at least ${target.atLeast}`);
  const notes = [goal && `target: ${goal} ${unit}`, peer && `peer: ${peer}`].filter(Boolean).join("; ");
  return `${mark} ${name}: ${rounded(value)} ${unit}${notes && ` (${notes})`}`;
}

const [name = "", ...args] = process.argv.slice(2);
const load = Object.hasOwn(BENCHMARKS, name) ? BENCHMARKS[name] : undefined;
if (load) {
  if (!process.env.SKIP_BUILD) {
    execFileSync("npm", ["run", "--silent", "build"], { stdio: "inherit" });
    process.env.TEST_BUNDLE = "1";
  }
  for await (const figure of await (await load()).default(args)) {
    console.log(describe(figure));
    if (!meetsTarget(figure)) process.exitCode = 1;
  }
} else {
  console.error(`Usage: npm run bench -- ${Object.keys(BENCHMARKS).join(" | ")}`);
  process.exitCode = 2;
}
