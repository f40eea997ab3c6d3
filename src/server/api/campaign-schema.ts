import { z } from "zod";
import { CAMPAIGN_STATUSES, MEMBER_STATUSES } from "../../domain/campaign.js";
import { proofSchema } from "../../proof/schema.js";

const time = z.string().describe("ISO 8601.");

export const campaignSummarySchema = z
  .object({
    id: z.string().describe("Its name, which for a dry run ends in `.dry-run`."),
    title: z.string(),
    status: z.enum(CAMPAIGN_STATUSES),
    reason: z.string().optional(),
    dryRun: z.boolean(),
    served: z.boolean(),
    requestedBy: z.string(),
    round: z.int(),
    startedAt: time,
    nextRoundAt: time.optional(),
    costUsd: z.number(),
    budgetUsd: z.number(),
    minSuccessPercent: z.number(),
    counts: z.record(z.enum(MEMBER_STATUSES), z.int()),
    causes: z.array(z.object({ cause: z.string(), count: z.int() })).readonly(),
  })
  .meta({ id: "CampaignSummary" });

const member = z.object({
  repo: z.string(),
  status: z.enum(MEMBER_STATUSES),
  wave: z.int().optional().describe("0 is the pilot."),
  runId: z.string().optional(),
  costUsd: z.number(),
  usedAgent: z.boolean(),
  verdict: proofSchema.shape.verdict.optional(),
  cause: z.string().optional(),
  reason: z.string().optional(),
  pullRequest: z.object({ branch: z.string(), url: z.string().optional() }).optional(),
  escalation: z.object({ owners: z.array(z.string()).readonly(), url: z.string().optional() }).optional(),
});

export const campaignSchema = campaignSummarySchema
  .extend({
    repositories: z.array(member).readonly().describe("Those that the caller may see, as are all figures."),
    estimate: z
      .object({
        repositories: z.int(),
        needingAgent: z.int(),
        usd: z.number(),
        atMostUsd: z.number(),
        basis: z.string(),
      })
      .optional()
      .describe("For a dry run: what the real campaign would cost."),
    maySteer: z.boolean(),
  })
  .meta({ id: "Campaign" });
