import { expect, test } from "vitest";
import { verdictOn } from "../../src/app/rollout/verdict.js";
import { readOperatorFile, resolveSettings } from "../../src/config/settings-files.js";
import type { JournalEvent } from "../../src/domain/journal.js";
import type { Run } from "../../src/domain/run.js";
import { courseOf, type PastRun } from "../../src/evaluation/rollout/history.js";
import { chooseRules } from "../../src/evaluation/rollout/propose.js";
import { enrol, type Rollout, rolloutFor, rolloutsIn } from "../../src/evaluation/rollout/rollouts.js";
import { candidateRules } from "../../src/evaluation/rollout/rules.js";
import { outsideLimits, shapeOf } from "../../src/policy/admission/limits.js";
import { type Scenario, simulateCanary } from "../support/canary-simulation.js";
import { seeded, times } from "../support/chance.js";
import { charged, journalOf } from "../support/made-up-evaluation.js";
import { newRun } from "../support/runs.js";
import { ended, published } from "../support/scripted-workflow.js";

const read = (yaml: string) => rolloutsIn(readOperatorFile(Buffer.from(yaml), "config.yml"));
const canary = (rest: string) => read(`rollout: { a: { repositories: acme/*, mode: canary, ${rest} } }`)[0] as Rollout;

function withdrawn(scenario: Partial<Scenario> & Pick<Scenario, "mergeChance">): number {
  const trials = simulateCanary({ trials: 300, tickets: 300, percent: 20, ...scenario });
  return trials.filter((tickets) => tickets !== undefined).length / trials.length;
}

test("a canary that is judged after every ticket is withdrawn when clearly worse, and seldom when equal", () => {
  expect(withdrawn({ trials: 100, mergeChance: (isNew) => (isNew ? 0.3 : 0.7) })).toBe(1);
  expect(withdrawn({ trials: 500, mergeChance: () => 0.7 })).toBeLessThan(0.05);
  expect(withdrawn({ percent: 50, mergeChance: (_, progress) => 0.9 - 0.7 * progress })).toBeLessThan(0.05);
});

test("a ticket keeps its arm, and only other settings make another canary", () => {
  const few = canary("percent: 10, settings: { budget: { usd: 1, steps: 9 } }");
  const more = canary("Percent: '30', settings: { budget: { steps: 9, usd: 1 } }");
  const taken = (rollout: Rollout) => times(2000, String).filter((id) => enrol(rollout, "canary", id).settings);
  expect(taken(few).length / 2000).toBeCloseTo(0.1, 1);
  expect(taken(more).length / 2000).toBeCloseTo(0.3, 1);
  expect(taken(more)).toEqual(expect.arrayContaining(taken(few)));
  expect(few.settings).toEqual({ budget: { usd: 1, steps: 9 } });
  expect(canary("settings: { budget: { usd: 2, steps: 9 } }").key).not.toBe(few.key);
});

test("the last rollout that covers a repository or a team's project governs it", () => {
  const rollouts = read(`rollout:
    all: { repositories: "**", mode: off }
    shop: { repositories: [Acme/Shop], mode: Live }
    payments: { projects: [pay], mode: shadow }`);
  const nameFor = (repo: string, ticket?: string) => rolloutFor(rollouts, [repo], ticket)?.name;
  expect(nameFor("https://forge.test/acme/shop.git", "acme/shop#3")).toBe("shop");
  expect(nameFor("acme/shop", "PAY-3")).toBe("payments");
  expect(nameFor("acme/site", "PAYROLL-3")).toBe("all");
});

test.each([
  ["{ mode: live }", "Give `repositories` or `projects`"],
  ["{ repositories: a, mode: canary }", "needs the `settings`"],
  ["{ repositories: a, mode: canary, percent: 100, settings: {} }", "percent"],
  ["{ repositories: a, mode: live, settings: { sandbox: {} } }", "sandbox"],
])("the rollout %s is refused", (rollout, problem) => {
  expect(() => read(`rollout: { a: ${rollout} }`)).toThrow(problem);
});

test.each<[string, JournalEvent[], string | undefined]>([
  ["an open pull request", published(1), undefined],
  ["an outage", [ended("blocked", "rate_limited")], undefined],
  [
    "a merge after an outage",
    [ended("blocked", "unavailable"), ...published(1), ended("ready_for_review")],
    "succeeded",
  ],
  ["a model that cannot be used", [ended("blocked", "rejected")], "failed"],
  ["a merge after a hand-back", [ended("needs_human", "stuck"), ...published(1), ended("ready_for_review")], "failed"],
  ["a closed pull request", [...published(1), ended("abandoned")], "failed"],
  ["an early cancellation", [ended("abandoned")], "void"],
])("what %s says of a rollout", (_, events, outcome) => {
  const run = { ...newRun("r"), status: "following" } as unknown as Run;
  expect(verdictOn(run, journalOf(events))?.outcome).toBe(outcome);
});

test("admission limits hand a ticket back, and a repository can only tighten them", () => {
  const causeOf = (title: string, limits: object) =>
    outsideLimits(shapeOf({ ...newRun("r").ticket, title }), limits)?.cause;
  expect(causeOf("Add dark mode", { kinds: ["bug"] })).toBe("kind");
  expect(causeOf("Fix the total", { kinds: ["bug"], minWords: 3, maxWords: 3 })).toBeUndefined();
  expect(causeOf("Fix the total", { maxWords: 2 })).toBe("too_large");
  expect(causeOf("合计金额不正确", { minWords: 5 })).toBeUndefined();
  expect(causeOf("The total is wrong, e.g. at https://shop.test/a.html", { requireCode: true })).toBe("vague");
  expect(causeOf("The total in cart.py is wrong", { requireCode: true })).toBeUndefined();
  const operator = { admission: { minWords: 20, kinds: ["bug", "other"] } };
  const repository = { admission: { minWords: 5, maxWords: 90, kinds: ["bug", "feature"] } };
  expect(resolveSettings({ operator, repository }).admission).toMatchObject({
    minWords: 20,
    maxWords: 90,
    kinds: ["bug"],
  });
});

const past = (index: number, run: Partial<PastRun>): PastRun => ({
  ...{ ticket: `t${index}`, repo: "https://forge.test/acme/shop.git", merged: true },
  ...{ costUsd: 1, neededUsd: 1, failedProofs: [], ciRepairs: [], freshStarts: [] },
  shape: { kind: "bug", words: 100, showsCode: true },
  ...run,
});
const choose = (runs: PastRun[]) =>
  chooseRules(runs, candidateRules(resolveSettings({ operator: {} }), [...new Set(runs.map(({ repo }) => repo))]));

test("a proposal finds the tickets and the retries that never pay, and says what that would have given", () => {
  const terse = { merged: false, shape: { kind: "bug", words: 15, showsCode: true } };
  const hopeless = { merged: false, costUsd: 1, failedProofs: [0.1, 0.2, 1] };
  const runs = times(60, (index) => past(index, [terse, hopeless, { failedProofs: [0.5] }][index % 3] ?? {}));
  const { asItWas, steps, heldOut } = choose(runs);
  expect(asItWas).toMatchObject({ admitted: 60, merged: 20, spentUsd: 60, usdPerMerge: 3 });
  expect(steps.map(({ rule }) => rule.text)).toEqual(["admission.minWords: 20", "budget.proofAttempts: 2"]);
  const expected = { admitted: 40, merged: 20, mergeRate: { value: 0.5 }, spentUsd: expect.closeTo(24) };
  expect([steps.at(-1)?.forecast, heldOut]).toMatchObject([expected, expected]);
  expect(choose(runs.slice(0, 19)).reason).toContain("there are 19");
});

test("a repository that never merges is proposed off, in settings that load and name it", () => {
  const repo = "https://forge.test/org/acme/_git/site(old)";
  const [step] = choose(times(40, (index) => past(index, index % 2 ? { repo, merged: false } : {}))).steps;
  expect(rolloutFor(read(JSON.stringify(step?.rule.layer)), [repo])?.mode).toBe("off");
});

test("fresh starts that never pay are proposed away", () => {
  const runs = times(30, (index) => past(index, index % 2 ? { merged: false, freshStarts: [0.3, 0.6] } : {}));
  const rules = candidateRules(resolveSettings({ operator: { budget: { attempts: 3 } } }), []);
  expect(chooseRules(runs, rules).steps).toMatchObject([{ rule: { text: "budget.attempts: 1" } }]);
});

test("noise seldom yields a proposal", () => {
  const random = seeded(4);
  const noise = (index: number): PastRun => {
    const shape = { kind: random() < 0.8 ? "bug" : "feature", words: 500 * random() ** 2, showsCode: random() < 0.8 };
    return past(index, { shape, merged: random() < 0.5 });
  };
  const proposals = times(50, () => choose(times(40, noise))).filter(({ steps }) => steps.length > 0);
  expect(proposals.length).toBeLessThan(5);
});

test("a run's course says what it had spent at each CI repair", () => {
  const round = { cause: "ci", failedJobs: [], reproduced: true, differences: [] } as const;
  const events: JournalEvent[] = [charged(1), ...published(1), { type: "round_started", from: "", round }, charged(2)];
  expect(courseOf(journalOf(events))).toEqual({
    costUsd: 3,
    neededUsd: 3,
    failedProofs: [],
    ciRepairs: [1],
    freshStarts: [],
  });
});
