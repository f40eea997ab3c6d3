import { PullwrightError } from "../domain/errors.js";
import type { CampaignStore, Member } from "../ports/campaigns.js";
import { updateCampaign } from "./parts.js";
import { repositoryMatcher } from "./selection.js";
import { isStuck, type Standing } from "./standing.js";
import { floorMissed } from "./waves.js";

const RUNNING = { status: "running", reason: undefined, nextRoundAt: undefined } as const;

/** Nothing more starts, by a wave or by the schedule. Runs under way go on. */
export function pauseCampaign(store: CampaignStore, id: string, by: string): Promise<void> {
  return updateCampaign(store, id, ({ status, nextRoundAt }) => {
    if (status === "running" || nextRoundAt !== undefined)
      return { change: { status: "paused", reason: `Paused by ${by}.`, nextRoundAt: undefined } };
    if (status === "paused") return {};
    throw new PullwrightError("usage", `The campaign ${id} has ${status}, so there is nothing to pause.`);
  });
}

/** After a halt at the success floor, this accepts the failures so far. */
export function resumeCampaign(store: CampaignStore, id: string, budgetUsd?: number): Promise<void> {
  return updateCampaign(store, id, (campaign, standings) => {
    if (campaign.status === "finished") {
      const cure = "Run its file again for another round, or retry what is stuck.";
      throw new PullwrightError("usage", `The campaign ${id} has finished.`, cure);
    }
    const wave = campaign.wave + 1;
    const accepted = campaign.status === "halted" && floorMissed(campaign, standings) ? { wave, judgedFrom: wave } : {};
    return { change: { ...RUNNING, ...accepted, budgetUsd: budgetUsd ?? campaign.budgetUsd } };
  });
}

/** Gives each stuck repository a new run, from its base as it is now. They are judged again in their own waves. */
export function retryCampaign(store: CampaignStore, id: string, only: readonly string[]): Promise<void> {
  return updateCampaign(store, id, (campaign, standings) => {
    const members = chosen(standings.filter(isStuck), only, "is stuck").map(({ member, run, costUsd }): Member => {
      const { repo, forge, round, position, wave, failedBefore, runId, formerRunId } = member;
      return {
        repo,
        forge,
        round,
        position,
        wave,
        failedBefore,
        formerRunId: run ? runId : formerRunId,
        offsetUsd: costUsd,
      };
    });
    return { change: campaign.status === "paused" ? {} : RUNNING, members };
  });
}

/** Those that `only` names, or all if it is empty. Finding none is an error. */
export function chosen(candidates: readonly Standing[], only: readonly string[], what: string): Standing[] {
  const isNamed = repositoryMatcher(only);
  const found = candidates.filter(({ member }) => only.length === 0 || isNamed(member.repo));
  if (found.length > 0) return found;
  const message = `No repository ${only.length > 0 ? "of those named " : ""}${what}.`;
  throw new PullwrightError("usage", message, "`pullwright campaign show` tells how each stands.");
}
