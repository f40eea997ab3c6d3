import { z } from "zod";
import { PHASES } from "../../domain/phase.js";
import { type RunStory, type RunSummary, STEP_KINDS, type StepText } from "../../domain/run-story.js";
import { runRecordSchema, runStanding } from "./record-schema.js";

const list = <Item extends z.ZodType>(item: Item) => z.array(item).readonly();
const text = z.string();
const texts = list(text);
const record = runRecordSchema.shape;
const proof = record.proof.unwrap();
const activity = record.activity.unwrap().element.shape;
const decision = z.enum(["allow", "ask", "deny"]);
const rule = z.enum([
  "command",
  "tool",
  "plan",
  "path",
  "size",
  "formatting",
  "generated",
  "secret",
  "dependency",
  "scanner",
  "migration",
  "sensitive",
]);

export const runSummarySchema = z.object({
  ...runStanding,
  title: text,
  requestedBy: text,
  phase: z.enum(PHASES),
  reason: text.nullable(),
  interrupted: z.boolean().describe("Its process ended mid-way, and none goes on until it is resumed."),
  verdict: proof.shape.verdict.nullable(),
  ending: z.enum(["merged", "reverted", "closed", "unchanged", "reviewed", "skipped", "failed"]).nullable(),
  findings: z.int().nullable(),
  durationMs: z.number(),
  updatedAt: text,
}) satisfies z.ZodType<RunSummary>;

const step = z.object({
  seq: z.int(),
  kind: z.enum(STEP_KINDS),
  stage: runStanding.stage,
  title: text,
  detail: text,
  result: z.enum([...activity.result.options, "running"]),
  at: z.number(),
  durationMs: z.number(),
  costUsd: z.number(),
  usage: z
    .object({ inputTokens: z.int(), outputTokens: z.int(), cacheReadTokens: z.int(), cacheWriteTokens: z.int() })
    .optional(),
  activity: activity.kind.optional(),
});

export const runStorySchema = z.object({
  run: runSummarySchema,
  ticket: z.object({ body: text, acceptanceCriteria: texts, url: text.optional() }),
  budget: z.object({ usd: z.number(), steps: z.int(), minutes: z.number() }),
  costEstimated: z.boolean(),
  steps: list(step),
  drains: list(z.object({ text, seq: z.int() })).describe("What made the run dear or slow."),
  files: list(z.object({ path: text, reasons: texts, planned: z.boolean(), changed: z.boolean() })),
  decisions: list(
    z.object({
      seq: z.int(),
      at: z.number(),
      about: text,
      decision,
      concerns: list(z.object({ rule, decision, message: text, approvedBy: text.optional() })),
    }),
  ),
  approvals: list(z.object({ by: text, at: z.number(), reason: text })),
  approval: z.object({ subject: text, reason: text }).optional(),
  plan: z.object({ summary: text, files: texts, proposed: z.boolean() }).optional(),
  handBack: record.handBack.unwrap().optional(),
  proof: z.intersection(proof, z.object({ outdated: z.boolean() })).optional(),
  pullRequest: record.pullRequest
    .unwrap()
    .pick({ title: true, branch: true, base: true, number: true, url: true })
    .optional(),
  outcome: record.outcome.unwrap().optional(),
  review: record.review.unwrap().optional(),
  risks: texts,
  maySteer: z.boolean().describe("The caller can approve, answer, cancel and retry it here."),
}) satisfies z.ZodType<RunStory>;

export const stepTextSchema = z.object({
  sections: list(z.object({ title: text, text })),
}) satisfies z.ZodType<StepText>;
