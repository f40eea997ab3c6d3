import { z } from "zod";
import { type Steering, startCampaign, steerCampaign } from "../../app/campaigns/commands.js";
import { driveCampaign } from "../../app/campaigns/foreground.js";
import { campaignReport, listCampaigns } from "../../app/campaigns/reports.js";
import { campaignParts } from "../../app/campaigns/runs.js";
import type { Caller } from "../../app/requests/access.js";
import { Refusal, usageAs } from "../../app/requests/refusal.js";
import { parseCampaignFile } from "../../config/campaign-file.js";
import type { CampaignAction } from "../../domain/campaign.js";
import { explain } from "../../domain/errors.js";
import type { ServerParts } from "../parts.js";
import { sightOf } from "../rights.js";
import { checkSpending } from "../served/order.js";
import { campaignSchema, campaignSummarySchema } from "./campaign-schema.js";
import type { Asking, DefineRoute, Route } from "./route.js";

const start = z.strictObject({
  yaml: z.string().describe("The text of the campaign's file."),
  dryRun: z.boolean().default(false),
  limit: z.int().positive().optional().describe("For a dry run: try only the first repositories."),
});
const some = z.strictObject({
  repositories: z.array(z.string().min(1).max(500)).max(1000).optional().describe("Names or globs. Default: all."),
});
const resumption = z.strictObject({ budgetUsd: z.number().positive().optional().describe("For the whole round.") });

const STEERING: Record<CampaignAction, [string, z.ZodType<Pick<Steering, "budgetUsd" | "repositories">>]> = {
  pause: ["Start nothing more of a campaign", z.strictObject({})],
  resume: ["Go on with a paused or halted campaign, accepting its failures so far", resumption],
  retry: ["Start over in a campaign's stuck repositories", some],
  escalate: ["Hand the repositories that wait for a person to their owners", some],
};

/** A pattern may come to match any repository, so a campaign is for those who operate in all. */
const mayRunCampaigns = ({ role, grants }: Caller): boolean =>
  grants?.some((grant) => grant.role === "operator" && grant.repositories.includes("*")) ?? role === "operator";

function requireCampaigner(caller: Caller): void {
  if (mayRunCampaigns(caller)) return;
  const cure = 'Ask to join a group that has the role operator in "*".';
  throw new Refusal("forbidden", `${caller.name} is no operator of every repository.`, cure);
}

export function campaignRoutes(parts: ServerParts, route: DefineRoute): Route[] {
  const { services } = parts;
  const read = { method: "GET", role: "viewer" } as const;
  const work = { method: "POST", role: "operator", returns: campaignSchema } as const;
  return [
    route(
      {
        ...read,
        name: "listCampaigns",
        path: "/campaigns",
        summary: "List campaigns, the latest change first",
        query: z.strictObject({ limit: z.coerce.number().int().min(0).max(1000).default(50) }),
        returns: z.object({ campaigns: z.array(campaignSummarySchema) }),
      },
      async ({ caller, query }) => ({
        campaigns: await listCampaigns(services, query.limit, sightOf(caller)),
      }),
    ),
    route(
      {
        ...read,
        name: "showCampaign",
        path: "/campaigns/:id",
        summary: "Show each repository's status, cost and cause of failure",
        returns: campaignSchema,
      },
      ({ exchange, caller }) => reportFor(parts, caller, exchange.req.param("id") ?? ""),
    ),
    route(
      { ...work, name: "startCampaign", path: "/campaigns", summary: "Start a campaign, or run it again", body: start },
      ({ caller, body }) => startFor(parts, caller, body),
    ),
    ...Object.entries(STEERING).map(([action, [summary, body]]) =>
      route(
        { ...work, name: `${action}Campaign`, path: `/campaigns/:id/${action}`, summary, body: body.optional() },
        (call) => steer(parts, call, { ...call.body, action: action as CampaignAction, by: call.caller.name }),
      ),
    ),
  ];
}

async function reportFor({ services, local }: ServerParts, caller: Caller, id: string) {
  const report = await campaignReport(services, id, sightOf(caller)).catch(usageAs("not_found"));
  return { ...report, maySteer: mayRunCampaigns(caller) && (report.served || local !== undefined) };
}

async function startFor(parts: ServerParts, caller: Caller, { yaml, dryRun, limit }: z.output<typeof start>) {
  const { services } = parts;
  requireCampaigner(caller);
  const file = parseCampaignFile(yaml, "The campaign");
  const submission = { file, requestedBy: caller.name, served: !parts.local, confined: true };
  // A small `budget.usd` is no bound on one run, since `resume` can raise it.
  const budgetUsd = file.budget.usdPerRepository;
  for (const { repo } of await campaignParts(services).runs.select(submission)) {
    await checkSpending(services, { repo, model: file.model, budgetUsd });
  }
  return taken(
    parts,
    caller,
    await startCampaign(services, { ...submission, dryRun: dryRun ? { limit } : undefined }),
    "run",
  );
}

async function steer(parts: ServerParts, { exchange, caller }: Asking, steering: Steering) {
  const { id, maySteer } = await reportFor(parts, caller, exchange.req.param("id") ?? "");
  requireCampaigner(caller);
  if (!maySteer) {
    const cure = "Steer it on the server's machine, without --server.";
    throw new Refusal("conflict", `The campaign ${id} is the command line's, not the service's.`, cure);
  }
  await steerCampaign(parts.services, id, steering).catch(usageAs("conflict"));
  return taken(parts, caller, id, steering.action);
}

/** Under `ui`, this process does what the command line would. */
async function taken(parts: ServerParts, caller: Caller, id: string, verb: CampaignAction | "run") {
  const { services, log, stopping: signal } = parts;
  log(`campaign ${id}: ${verb} by ${caller.name}`);
  const report = await reportFor(parts, caller, id);
  if (!report.served && report.status === "running" && verb !== "escalate") {
    driveCampaign(services, id, { signal }).catch(
      (error: unknown) => signal.aborted || log(`campaign ${id}: ${explain(error)}`),
    );
  }
  return report;
}
