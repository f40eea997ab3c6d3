import { dirname, resolve } from "node:path";
import { startCampaign, steerCampaign } from "../app/campaigns/commands.js";
import { driveCampaign } from "../app/campaigns/foreground.js";
import { campaignReport, listCampaigns } from "../app/campaigns/reports.js";
import { findRun } from "../app/runs/find-run.js";
import { changeOf } from "../app/runs/run-change.js";
import { findCampaign } from "../campaign/parts.js";
import { memberReportOf, summaryOf } from "../campaign/report.js";
import { isFolder } from "../campaign/selection.js";
import type { Ticked } from "../campaign/tick.js";
import { parseCampaignFile } from "../config/campaign-file.js";
import type { CampaignReport } from "../domain/campaign.js";
import { type CampaignDesk, readCampaignText } from "./campaign-desk.js";
import type { Invocation } from "./invocation.js";
import { withProgress } from "./task-progress.js";
import { countsView, progressLine } from "./views/campaign.js";

export function localDesk(invocation: Invocation): CampaignDesk {
  const { services, user } = invocation;
  return {
    async start({ path, dryRun, limit, detach = false }) {
      const written = parseCampaignFile(await readCampaignText(path), path);
      const repositories = written.repositories.map((entry) =>
        isFolder(entry) ? resolve(dirname(path), entry) : entry,
      );
      const file = { ...written, repositories };
      if (file.schedule && !detach && !dryRun)
        process.stderr.write(
          "warning: Only `pullwright serve` keeps a schedule. Hand it the campaign with --detach.\n",
        );
      const submission = { file, requestedBy: user, served: detach, confined: false };
      return carryOut(
        invocation,
        await startCampaign(services, { ...submission, dryRun: dryRun ? { limit } : undefined }),
      );
    },
    async steer(name, steering) {
      const { id } = await findCampaign(services.store.campaigns, name);
      await steerCampaign(services, id, { ...steering, by: user });
      return ["resume", "retry"].includes(steering.action) ? carryOut(invocation, id) : campaignReport(services, id);
    },
    list: (limit) => listCampaigns(services, limit),
    show: (id) => campaignReport(services, id),
    change: async (runId) => changeOf(services, await findRun(services, runId)),
  };
}

async function carryOut({ services, signal }: Invocation, id: string): Promise<CampaignReport> {
  if ((await findCampaign(services.store.campaigns, id)).served) return campaignReport(services, id);
  await withProgress(signal, async ({ log, show }) => {
    const told = new Map<string, string>();
    const onTick = ({ campaign, standings }: Ticked): void => {
      const isFirst = told.size === 0;
      for (const standing of standings) {
        const { member, status } = standing;
        const isNews = isFirst ? status === "working" : told.get(member.repo) !== status && status !== "pending";
        if (isNews) log(progressLine(memberReportOf(standing), campaign.dryRun !== undefined));
        told.set(member.repo, status);
      }
      show(countsView(summaryOf(campaign, standings)));
    };
    await driveCampaign(services, id, { signal, onTick });
  });
  return campaignReport(services, id);
}
