import { PullwrightError } from "../domain/errors.js";
import { oneLine } from "../domain/text.js";
import type { Campaign, CampaignRuns, CampaignStore, Member } from "../ports/campaigns.js";
import { readStandings, type Standing } from "./standing.js";

export interface CampaignParts {
  readonly store: CampaignStore;
  readonly runs: CampaignRuns;
}

export interface Update {
  readonly change?: Partial<Campaign>;
  readonly members?: readonly Member[];
}

export async function findCampaign(store: CampaignStore, id: string): Promise<Campaign> {
  const campaign = await store.get(id.toLowerCase());
  if (campaign) return campaign;
  throw noSuchCampaign(id);
}

export const noSuchCampaign = (id: string): PullwrightError =>
  new PullwrightError("usage", `There is no campaign "${oneLine(id, 100)}".`, "`pullwright campaign list` shows them.");

/** Saves what `decide` makes of the campaign. If another process saved first, it decides again. */
export async function updateCampaign(
  store: CampaignStore,
  id: string,
  decide: (campaign: Campaign, standings: readonly Standing[]) => Update,
): Promise<void> {
  for (;;) {
    const campaign = await findCampaign(store, id);
    const { change, members } = decide(campaign, await readStandings(store, campaign));
    if (await store.save({ ...campaign, ...change }, members)) return;
  }
}
