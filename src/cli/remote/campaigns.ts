import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { CampaignReport, CampaignSummary } from "../../domain/campaign.js";
import { PullwrightError } from "../../domain/errors.js";
import { type CampaignDesk, readCampaignText } from "../campaign-desk.js";
import type { Client } from "./client.js";

const POLL_MS = 2000;

const report = z.object({ id: z.string(), status: z.string(), repositories: z.array(z.object({ repo: z.string() })) });

/** A name of dots alone would be read as a step in the URL's path. */
function pathOf(id: string): string {
  if (/\w/.test(id)) return `/campaigns/${encodeURIComponent(id.toWellFormed())}`;
  throw new PullwrightError("usage", `There is no campaign "${id}".`, "`pullwright campaign list` shows them.");
}

export function remoteDesk({ ask, signal }: Client): CampaignDesk {
  const show = (id: string): Promise<CampaignReport> => ask(report, "GET", pathOf(id));
  return {
    async start({ path, dryRun, limit, detach }) {
      const body = { yaml: await readCampaignText(path), dryRun, limit };
      let campaign = await ask<CampaignReport>(report, "POST", "/campaigns", body);
      // A dry run is started for its answer.
      while (dryRun && !detach && campaign.status === "running") {
        await sleep(POLL_MS, undefined, { signal });
        campaign = await show(campaign.id);
      }
      return campaign;
    },
    steer: (id, { action, budgetUsd, repositories }) =>
      ask(report, "POST", `${pathOf(id)}/${action}`, { budgetUsd, ...(repositories?.length && { repositories }) }),
    async list(limit) {
      const shape = z.object({ campaigns: z.array(report.pick({ id: true })) });
      return (await ask<{ campaigns: CampaignSummary[] }>(shape, "GET", `/campaigns?limit=${limit}`)).campaigns;
    },
    show,
    change: (runId) => ask(z.object({ diff: z.string() }), "GET", `/runs/${encodeURIComponent(runId)}/diff`),
  };
}
