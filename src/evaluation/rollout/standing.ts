import type { RolloutStanding, Trial, Withdrawal } from "../../domain/rollout.js";
import { mean } from "../statistics/averages.js";
import { shareOf } from "../statistics/intervals.js";
import { DECISIVE_EVIDENCE, evidenceOfHarm } from "../statistics/sequential-test.js";
import { observationsOf } from "./canary.js";
import type { Rollout } from "./rollouts.js";

const LATEST = 10;

export function standingOf(rollout: Rollout, trials: readonly Trial[], withdrawal?: Withdrawal): RolloutStanding {
  const { name, mode, repositories, projects, percent } = rollout;
  const arm = (isNew: boolean) => armOf(trials.filter(({ enrolment }) => (enrolment.settings !== undefined) === isNew));
  return {
    ...{ name, mode, repositories, projects },
    percent: mode === "canary" ? percent : null,
    arms: { new: arm(true), current: arm(false) },
    evidence: mode === "canary" ? evidenceOfHarm(observationsOf(trials)) : [],
    decisiveEvidence: DECISIVE_EVIDENCE,
    withdrawal: withdrawal ?? null,
    shadow: mode === "shadow" ? likenessOf(trials) : null,
    // Results come first, so that a queue of open tickets does not hide them.
    latest: [...trials.filter(({ result }) => !result), ...trials.filter(({ result }) => result)]
      .slice(-LATEST)
      .reverse()
      .map(({ runId, repo, title, enrolment, result = null }) => {
        return { runId, repo, title, isNew: enrolment.settings !== undefined, result };
      }),
  };
}

function armOf(trials: readonly Trial[]): RolloutStanding["arms"]["new"] {
  const results = trials.flatMap(({ result }) => result ?? []);
  return {
    pending: trials.length - results.length,
    succeeded: shareOf(observationsOf(trials), ({ succeeded }) => succeeded),
    usdPerTicket: mean(results.map(({ costUsd }) => costUsd)) ?? null,
  };
}

function likenessOf(trials: readonly Trial[]): RolloutStanding["shadow"] {
  const compared = trials.flatMap(({ result }) => result?.person ?? []);
  if (compared.length === 0) return null;
  const changed = compared.filter(({ changedLines }) => changedLines !== undefined);
  const average = (
    name: Exclude<keyof (typeof compared)[number], "commits" | "passesTheirTests">,
    among = compared,
  ): number | null => mean(among.flatMap((each) => each[name] ?? [])) ?? null;
  return {
    compared: compared.length,
    passesTheirTests: shareOf(
      compared.flatMap((each) => each.passesTheirTests ?? []),
      Boolean,
    ),
    fileRecall: average("fileRecall"),
    irrelevantFiles: average("irrelevantFiles"),
    similarity: average("similarity"),
    changedLines: average("changedLines"),
    personLines: average("personLines", changed),
  };
}
