import fc from "fast-check";
import { expect, test } from "vitest";
import { mean, quantile, sum } from "../../src/evaluation/statistics/averages.js";
import { differenceOf, rateOf } from "../../src/evaluation/statistics/intervals.js";
import { chanceOfRise, holm } from "../../src/evaluation/statistics/paired-test.js";
import { allPass, anyPasses } from "../../src/evaluation/statistics/pass-rates.js";
import { evidenceOfHarm } from "../../src/evaluation/statistics/sequential-test.js";
import { seeded, times } from "../support/chance.js";

// Unless a test names another source, its expected values are those of SciPy 1.17.1 and statsmodels 0.15.0.

const pairs = (up: number, down: number, same = 0) => [
  ...times(up, () => 1),
  ...times(down, () => -1),
  ...times(same, () => 0),
];
const near = (values: number[], digits: number) => values.map((value) => expect.closeTo(value, digits));

test.each([
  [81, 263, 0.2552885198782742, 0.3662095769828],
  [15, 148, 0.0623863995307363, 0.160487241723308],
  [0, 20, 0, 0.1611251580528194],
  [1, 29, 0.0061132142927627, 0.1717552187932029],
  [29, 29, 0.8830302015002592, 1],
])("Wilson's interval for %i of %i", (passed, sample, low, high) => {
  const estimate = rateOf(pairs(passed, 0, sample - passed));
  expect([estimate?.value, estimate?.low, estimate?.high]).toEqual(near([passed / sample, low, high], 12));
});

test("Bonett and Price's interval for Cavo's trial is that of the R package contingencytables", () => {
  const estimate = differenceOf(pairs(6, 16, 59 + 80));
  expect([estimate?.value, estimate?.low, estimate?.high]).toEqual(near([-0.0621, -0.1195, -0.0032], 4));
});

test("the randomisation test gives 863 in 32,768 for Darwin's maize", () => {
  const eighths = [49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48];
  expect(chanceOfRise(eighths, 1)).toBe(863 / 32_768);
});

test.each([
  [7, 1, 0.0703125 / 2],
  [150, 86, 3.7159361395713866e-5 / 2],
  [2600, 2400, 0.002441824868758747],
  [0, 0, 1],
])("for passes and fails it is McNemar's exact test: %i against %i", (up, down, p) => {
  expect(chanceOfRise(pairs(up, down, 13), 1 / 60) / p).toBeCloseTo(1, 9);
});

test("it counts what trying every sign counts", () => {
  const property = fc.property(fc.array(fc.integer({ min: -9, max: 9 }), { maxLength: 8 }), (differences) => {
    const sums = times(2 ** differences.length, (signs) =>
      sum(differences.map((d, at) => ((signs >> at) & 1 ? d : -d))),
    );
    expect(chanceOfRise(differences, 1)).toBeCloseTo(
      mean(sums.map((each) => Number(each >= sum(differences)))) ?? 0,
      12,
    );
  });
  fc.assert(property, { seed: 1 });
});

test("Holm's adjustment and quantiles", () => {
  expect(holm([0.01, 0.04, 0.03, 0.005])).toEqual(near([0.03, 0.06, 0.06, 0.02], 12));
  expect([0.4, 0.5, 0.9].map((share) => quantile([50, 15, 40, 20, 35], share))).toEqual(near([29, 35, 46], 12));
  expect([quantile([], 0.5), rateOf([]), differenceOf([])]).toEqual([undefined, null, null]);
});

test.each([
  [10, 3, 1, 0.3, 0.3],
  [10, 3, 5, 0.9166666666666666, 0],
  [200, 20, 10, 0.660225623763214, 8.229297783610824e-12],
  [8, 6, 4, 1, 0.21428571428571427],
])("pass@k and pass^k for %i attempts, %i passes and k = %i", (attempts, passed, k, any, all) => {
  expect([anyPasses(attempts, passed, k), allPass(attempts, passed, k)]).toEqual(near([any, all], 14));
});

test("the interval covers the truth when attempts at a task go together, as one over attempts would not", () => {
  const random = seeded(2);
  const covers = (scores: number[]) => Number((rateOf(scores)?.low ?? 1) <= 0.4 && (rateOf(scores)?.high ?? 0) >= 0.4);
  const sets = times(2000, () =>
    times(30, () => (random() < 0.375 ? 0.9 : 0.1)).map((chance) => times(5, () => Number(random() < chance))),
  );
  expect(mean(sets.map((tasks) => covers(tasks.map((own) => sum(own) / 5))))).toBeGreaterThan(0.95);
  expect(mean(sets.map((tasks) => covers(tasks.flat())))).toBeLessThan(0.8);
});

test("whatever the tickets' ends, the evidence against a canary averages exactly 1 over its lottery", () => {
  const tickets = fc.array(fc.record({ succeeded: fc.boolean(), share: fc.constantFrom(0.01, 0.2, 0.9) }), {
    minLength: 1,
    maxLength: 7,
  });
  const property = fc.property(tickets, (ends) => {
    const weighted = times(2 ** ends.length, (arms) => {
      const drawn = ends.map((end, at) => ({ ...end, isNew: ((arms >> at) & 1) === 1 }));
      const evidence = evidenceOfHarm(drawn).at(-1) ?? 0;
      expect(evidence).toBeGreaterThan(0);
      return drawn.reduce((chance, { isNew, share }) => chance * (isNew ? share : 1 - share), evidence);
    });
    expect(sum(weighted)).toBeCloseTo(1, 9);
  });
  fc.assert(property, { seed: 3, numRuns: 40 });
});
