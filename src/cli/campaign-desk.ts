import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { Steering } from "../app/campaigns/commands.js";
import type { RunChange } from "../app/runs/run-change.js";
import { campaignTooLarge, MAX_CAMPAIGN_BYTES } from "../config/campaign-file.js";
import type { CampaignReport, CampaignSummary } from "../domain/campaign.js";
import { explain, PullwrightError } from "../domain/errors.js";
import { decodeText } from "../domain/text.js";

export interface Start {
  readonly path: string;
  readonly dryRun?: boolean;
  readonly limit?: number;
  readonly detach?: boolean;
}

/** Campaigns on this machine, or at a server. What works on one here answers when that work has come to rest. */
export interface CampaignDesk {
  start(start: Start): Promise<CampaignReport>;
  steer(id: string, steering: Omit<Steering, "by">): Promise<CampaignReport>;
  list(limit: number): Promise<readonly CampaignSummary[]>;
  show(id: string): Promise<CampaignReport>;
  change(runId: string): Promise<RunChange>;
}

/** Stops just past the limit, so that an endless input is refused at once. */
export async function readCampaignText(path: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: MAX_CAMPAIGN_BYTES })).catch((error: unknown) => {
    const cure = "Name a campaign's file. examples/campaigns/ has two to start from.";
    throw new PullwrightError("usage", `The campaign ${path} cannot be read: ${explain(error)}`, cure);
  });
  if (bytes.length > MAX_CAMPAIGN_BYTES) throw campaignTooLarge(path);
  return decodeText(bytes);
}
