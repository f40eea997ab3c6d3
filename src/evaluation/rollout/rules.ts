import type { Settings } from "../../config/settings.js";
import type { SettingsLayer } from "../../config/settings-files.js";
import { outsideLimits } from "../../policy/admission/limits.js";
import type { PastRun } from "./history.js";

/** A setting that could be made stricter. */
export interface Rule {
  /** Two rules for one setting are never proposed together. */
  readonly setting: string;
  readonly text: string;
  readonly layer: SettingsLayer;
  /** What the run would have spent before the rule stopped it. Undefined if it would have gone as it did. */
  stops(run: PastRun): number | "refused" | undefined;
}

/** Round values, mildest first, since a finer grid would only fit noise. */
const MIN_WORDS = [10, 20, 30, 50, 80];
const MAX_WORDS = [1500, 1000, 600, 400, 250, 150];
const USD = [15, 10, 7.5, 5, 3, 2, 1.5, 1, 0.75, 0.5, 0.25, 0.1];

const below = (limit: number, least: number): number[] =>
  Array.from({ length: Math.max(0, Math.min(limit, 10) - least) }, (_, index) => Math.min(limit, 10) - 1 - index);

type Value = number | boolean | readonly string[];

function rule(section: string, name: string, value: Value, stops: Rule["stops"]): Rule {
  const setting = `${section}.${name}`;
  return {
    setting,
    text: `${setting}: ${Array.isArray(value) ? value.join(", ") : value}`,
    layer: { [section]: { [name]: value } },
    stops,
  };
}

const admitting = (name: keyof Settings["admission"], value: Value): Rule =>
  rule("admission", name, value, ({ shape }) => shape && outsideLimits(shape, { [name]: value }) && "refused");

function leavingOut(repo: string): Rule {
  const path = repo.replace(/\/?\.git\/?$/, "").split(/[/:]/);
  // Azure DevOps has this segment before a repository's name.
  const name = path.slice(path.at(-2) === "_git" ? -3 : -2).join("/");
  const glob = name.replace(/[\\*?[\]{}()!+@]/g, "\\$&");
  return {
    setting: `rollout.${repo}`,
    text: `${name} off`,
    layer: { rollout: { [`${name}-off`]: { repositories: [glob], mode: "off" } } },
    stops: (run) => (run.repo === repo ? "refused" : undefined),
  };
}

/** Only what is stricter than now: history cannot tell what a larger budget would have achieved. */
export function candidateRules({ admission, budget, follow }: Settings, repos: readonly string[]): Rule[] {
  const { minWords, maxWords = Number.POSITIVE_INFINITY, requireCode, kinds } = admission;
  const allButOne = kinds.length > 2 ? kinds.map((kind) => kinds.filter((other) => other !== kind)) : [];
  const fewerKinds = [...allButOne, ...(kinds.length > 1 ? kinds.map((kind) => [kind]) : [])];
  return [
    ...fewerKinds.map((taken) => admitting("kinds", taken)),
    ...MIN_WORDS.filter((words) => words > minWords).map((words) => admitting("minWords", words)),
    ...MAX_WORDS.filter((words) => words < maxWords).map((words) => admitting("maxWords", words)),
    ...(requireCode ? [] : [admitting("requireCode", true)]),
    ...below(budget.attempts, 1).map((most) =>
      rule("budget", "attempts", most, ({ freshStarts }) => freshStarts[most - 1]),
    ),
    // Where a fresh start would follow, fewer proofs do not end a run, and history cannot say what comes next.
    ...below(budget.attempts > 1 ? 0 : budget.proofAttempts, 1).map((most) =>
      rule("budget", "proofAttempts", most, ({ failedProofs }) => failedProofs[most - 1]),
    ),
    ...below(follow.ciRepairs, 0).map((most) => rule("follow", "ciRepairs", most, ({ ciRepairs }) => ciRepairs[most])),
    ...USD.filter((usd) => usd < budget.usd).map((usd) =>
      rule("budget", "usd", usd, ({ neededUsd, costUsd }) => (neededUsd > usd ? Math.min(usd, costUsd) : undefined)),
    ),
    ...(repos.length > 1 ? repos.map(leavingOut) : []),
  ];
}
