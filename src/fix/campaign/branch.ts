import type { CampaignTask } from "../../domain/campaign.js";
import type { ForgePullRequest } from "../../ports/forge.js";
import type { FixContext } from "../context.js";
import { type Claim, claimStableBranch, type RefusedClaim } from "../publishing/stable-branch.js";

export const campaignMarker = ({ workKey }: CampaignTask): string => `campaign:${workKey}`;

/** Named after the campaign alone, so that each of its runs finds its open pull request. No name holds a dot. */
export function claimCampaignBranch(context: FixContext, task: CampaignTask): Promise<Claim | RefusedClaim> {
  const stem = `pullwright/campaign/${task.name}`;
  // People who have decided on this very change are not asked again.
  const decided = ({ marker, state, url }: ForgePullRequest): RefusedClaim | undefined => {
    if (marker !== campaignMarker(task)) return undefined;
    if (state === "closed") return { cause: "closed", refused: `${url} was closed without merging.` };
    return task.recurs ? undefined : { cause: "merged", refused: `${url} is merged` };
  };
  return claimStableBranch(context, (count) => (count === 1 ? stem : `${stem}.${count}`), decided);
}
