import { type Scenario, simulateCanary } from "../test/support/canary-simulation.js";
import { type Figure, median } from "./figure.js";

const SIZE = { trials: 1000, tickets: 500, percent: 20 };
const SELDOM = { atMost: 5 };

const SCENARIOS: readonly (readonly [string, Scenario["mergeChance"], Figure["target"]?])[] = [
  ["merges 30% against 70%", (isNew) => (isNew ? 0.3 : 0.7), { atLeast: 95 }],
  ["merges 55% against 70%", (isNew) => (isNew ? 0.55 : 0.7)],
  ["equal, at 70%", () => 0.7, SELDOM],
  ["equal, falling from 90% to 20%", (_, progress) => 0.9 - 0.7 * progress, SELDOM],
];

/** How often a canary that is judged after every ticket is withdrawn, and how many tickets it has had by then. */
export default async function canary(): Promise<Figure[]> {
  return SCENARIOS.flatMap(([name, mergeChance, target]) => {
    const withdrawn = simulateCanary({ ...SIZE, mergeChance }).filter((tickets) => tickets !== undefined);
    const share = { name: `${name}: withdrawn`, value: (100 * withdrawn.length) / SIZE.trials, unit: "%", target };
    return target === SELDOM
      ? [share]
      : [share, { name: `${name}: median, after`, value: median(withdrawn), unit: "tickets" }];
  });
}
