import type { Trial } from "../../src/domain/rollout.js";
import { groundsForWithdrawal, observationsOf } from "../../src/evaluation/rollout/canary.js";
import { enrol, rolloutsIn } from "../../src/evaluation/rollout/rollouts.js";
import { DECISIVE_EVIDENCE, evidenceOfHarm } from "../../src/evaluation/statistics/sequential-test.js";
import { seeded, times } from "./chance.js";

export interface Scenario {
  readonly trials: number;
  readonly tickets: number;
  readonly percent: number;
  /** `progress` runs from 0 to 1 over the tickets. */
  mergeChance(isNew: boolean, progress: number): number;
}

/** For each trial, the tickets that the new settings had before they were withdrawn, or undefined if they never were. */
export function simulateCanary({ trials, tickets, percent, mergeChance }: Scenario): (number | undefined)[] {
  const random = seeded(9);
  const [rollout] = rolloutsIn({ rollout: { trial: { repositories: ["**"], mode: "canary", percent, settings: {} } } });
  if (!rollout) throw new Error("The rollout was not read.");
  return times(trials, (trial) => {
    const ended = times(tickets, (index) => {
      const enrolment = enrol(rollout, "canary", `${trial}:${index}`);
      const merged = random() < mergeChance(enrolment.settings !== undefined, index / tickets);
      const result = { outcome: merged ? "succeeded" : "failed", reason: "", costUsd: 0 } as const;
      // A hand-back is known at once, and a merge only some tickets later.
      return { at: index + (merged ? 10 * random() : 0), runId: "", repo: "", title: "", enrolment, result };
    });
    const inOrder: Trial[] = ended.sort((a, b) => a.at - b.at);
    if (groundsForWithdrawal(inOrder) === undefined) return undefined;
    const observations = observationsOf(inOrder);
    const decisive = evidenceOfHarm(observations).findIndex((evidence) => evidence >= DECISIVE_EVIDENCE);
    return observations.slice(0, decisive + 1).filter(({ isNew }) => isNew).length;
  });
}
