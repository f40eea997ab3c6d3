import { allowanceOf } from "../../campaign/order.js";
import { findCampaign, noSuchCampaign } from "../../campaign/parts.js";
import { estimateOf, memberReportOf, summaryOf } from "../../campaign/report.js";
import { readStandings, type Standing } from "../../campaign/standing.js";
import type { CampaignReport, CampaignSummary } from "../../domain/campaign.js";
import { isErrorOfKind } from "../../domain/errors.js";
import { plural } from "../../domain/text.js";
import type { Campaign } from "../../ports/campaigns.js";
import type { Services } from "../services.js";
import { settingsOf } from "./commands.js";

const RECENT_RUNS = 200;
/** What a run of the agent is taken to be, until this installation has had one. */
const ASSUMED = { requests: 15, inputTokens: 20_000, outputTokens: 600 };

/** Whether the reader may know of a repository. */
type Sight = (repo: string) => boolean;

/** Undefined if the campaign has repositories, and the reader may see none. */
async function visibleStandings({ store }: Services, campaign: Campaign, sees: Sight): Promise<Standing[] | undefined> {
  const all = await readStandings(store.campaigns, campaign);
  const visible = all.filter(({ member }) => sees(member.repo));
  return visible.length === 0 && all.length > 0 ? undefined : visible;
}

export async function listCampaigns(
  services: Services,
  limit: number,
  sees: Sight = () => true,
): Promise<CampaignSummary[]> {
  const summaries: CampaignSummary[] = [];
  for (const campaign of await services.store.campaigns.list(limit)) {
    const standings = await visibleStandings(services, campaign, sees);
    if (standings) summaries.push(summaryOf(campaign, standings));
  }
  return summaries;
}

export async function campaignReport(
  services: Services,
  id: string,
  sees: Sight = () => true,
): Promise<CampaignReport> {
  const campaign = await findCampaign(services.store.campaigns, id);
  const standings = await visibleStandings(services, campaign, sees);
  if (!standings) throw noSuchCampaign(id);
  return {
    ...summaryOf(campaign, standings),
    estimate: campaign.dryRun && estimateOf(campaign, standings, await costOfOneRun(services, campaign)),
    repositories: standings.map(memberReportOf),
  };
}

async function costOfOneRun(services: Services, campaign: Campaign): Promise<{ usd: number; basis: string }> {
  const recent = await services.store.facts.list({ kind: "fix", limit: RECENT_RUNS });
  const costs = recent.flatMap(({ facts }) => (facts.finalStatus && facts.inputTokens > 0 ? facts.costUsd : []));
  if (costs.length > 0) {
    const usd = costs.reduce((sum, cost) => sum + cost, 0) / costs.length;
    return { usd, basis: `the mean of the agent's last ${plural(costs.length, "run")} here` };
  }
  const settings = await settingsOf(services, campaign.file);
  const models = await services.modelsFor(settings).catch((error: unknown) => {
    if (!isErrorOfKind(error, "config", "usage")) throw error;
  });
  const model = models ? models.describe("strong") : undefined;
  if (!model) return { usd: allowanceOf(campaign), basis: "budget.usdPerRepository, as no model's price is known" };
  const { requests, inputTokens, outputTokens } = ASSUMED;
  return {
    usd: requests * model.maxCostUsd(inputTokens, outputTokens),
    basis: `an assumed ${requests} uncached requests of ${inputTokens / 1000}k tokens to ${model.id}`,
  };
}
