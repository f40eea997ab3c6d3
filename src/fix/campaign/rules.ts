import type { CampaignTask } from "../../domain/campaign.js";

const NO_NEW_TEST =
  "This ticket is part of a campaign, whose change need not alter behaviour. " +
  "Add a test only where the ticket or the harness asks for one.";
const QUARANTINE =
  "One exception holds here: where the ticket asks for it, you may skip a test that the harness measured as flaky " +
  "and whose cause you cannot remove. A person must approve that.";

/** Added to the system prompt. In the ticket they would not count, since no ticket overrides that prompt's rules. */
export const campaignRules = (task: CampaignTask | undefined): string[] =>
  task ? [NO_NEW_TEST, ...(task.reruns ? [QUARANTINE] : [])] : [];
