import type { CampaignAction, CampaignReport } from "../../domain/campaign.js";
import { PullwrightError } from "../../domain/errors.js";
import type { CampaignDesk, Start } from "../campaign-desk.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { colouredDiff } from "../run-output.js";
import { print, printable, printJson, styleFor } from "../terminal.js";
import { campaignListView, campaignView } from "../views/campaign.js";

async function atDesk(options: GlobalOptions, use: (desk: CampaignDesk) => Promise<void>): Promise<void> {
  if (options.server) {
    const [{ connected }, { remoteDesk }] = await Promise.all([
      import("../remote/commands.js"),
      import("../remote/campaigns.js"),
    ]);
    return connected(options, (client) => use(remoteDesk(client)));
  }
  const { localDesk } = await import("../local-campaigns.js");
  return invoke(options, (invocation) => use(localDesk(invocation)));
}

export function run(path: string, options: GlobalOptions & Omit<Start, "path">): Promise<void> {
  const { dryRun, limit, detach } = options;
  if (limit !== undefined && (!dryRun || limit === 0)) {
    const cure = "A real campaign is held back by `pilot`, `wave` and `exclude`.";
    throw new PullwrightError("usage", "--limit takes a number above zero, and goes with --dry-run.", cure);
  }
  return atDesk(options, async (desk) => {
    const report = await desk.start({ path, dryRun, limit, detach });
    await printReport(desk, report, { ...options, diffs: dryRun });
    process.exitCode = exitCodeOf(report);
  });
}

export function list(options: GlobalOptions & { readonly limit: number }): Promise<void> {
  return atDesk(options, async (desk) => {
    const campaigns = await desk.list(options.limit);
    if (options.json) printJson({ campaigns });
    else print(campaignListView(campaigns, styleFor(process.stdout)));
  });
}

export function show(id: string, options: GlobalOptions & { readonly diffs?: boolean }): Promise<void> {
  return atDesk(options, async (desk) => printReport(desk, await desk.show(id), options));
}

export function steer(
  action: CampaignAction,
  id: string,
  repositories: readonly string[],
  options: GlobalOptions & { readonly budget?: number },
): Promise<void> {
  return atDesk(options, async (desk) => {
    const report = await desk.steer(id, { action, repositories, budgetUsd: options.budget });
    await printReport(desk, report, options);
    if (action === "resume" || action === "retry") process.exitCode = exitCodeOf(report);
  });
}

/** 1 if a person is needed. Work that a service has taken on has not failed yet. */
function exitCodeOf({ status, served, counts }: CampaignReport): number {
  if (served && status === "running") return 0;
  return status === "finished" && counts.failed + counts.needs_approval === 0 ? 0 : 1;
}

async function printReport(
  desk: CampaignDesk,
  report: CampaignReport,
  { json, diffs }: GlobalOptions & { readonly diffs?: boolean },
): Promise<void> {
  const style = styleFor(process.stdout);
  const repositories = [];
  for (const member of report.repositories) {
    const { runId, status, repo } = member;
    const diff = diffs && runId && status !== "unchanged" ? (await desk.change(runId)).diff : undefined;
    if (json) repositories.push({ ...member, diff });
    else if (diff) print(`${style.bold(`# ${printable(repo)}`)}\n${colouredDiff(diff)}`);
  }
  if (json) printJson({ ...report, repositories });
  else print(campaignView(report, style));
}
