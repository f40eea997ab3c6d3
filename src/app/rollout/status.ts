import type { RolloutStanding } from "../../domain/rollout.js";
import { rolloutsIn } from "../../evaluation/rollout/rollouts.js";
import { standingOf } from "../../evaluation/rollout/standing.js";
import type { Sight } from "../evaluation/evaluations.js";
import type { Services } from "../services.js";

/** A reader who may see only some repositories gets the rollouts whose tickets all lie in those. */
export async function rolloutStandings({ operator, store }: Pick<Services, "operator" | "store">, sees?: Sight) {
  const standings: RolloutStanding[] = [];
  for (const rollout of rolloutsIn(operator)) {
    const trials = await store.rollouts.trials(rollout.key);
    const repos = trials.length > 0 ? trials.map(({ repo }) => repo) : rollout.repositories;
    if (sees && !(repos.length > 0 && repos.every(sees))) continue;
    standings.push(standingOf(rollout, trials, await store.rollouts.withdrawal(rollout.key)));
  }
  return standings;
}
