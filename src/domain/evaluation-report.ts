import { z } from "zod";
import { estimateSchema } from "./estimate.js";
import { COMPARED, FAILURE_CAUSES, GROUPINGS, MEASURES, MERGEABILITY, namesOf } from "./evaluation-words.js";

const rate = estimateSchema.nullable();
const number = z.number().nullable();
const cause = z.enum(namesOf(FAILURE_CAUSES));
const measure = z.enum(namesOf(MEASURES));
const task = z.object({ id: z.string(), title: z.string(), repo: z.string(), language: z.string(), kind: z.string() });

export const summarySchema = z
  .object({
    id: z.string(),
    set: z.string(),
    model: z.string().nullable(),
    k: z.int(),
    createdAt: z.string().describe("ISO 8601."),
    tasks: z.int(),
    attempts: z.int().describe("Those made so far, of `tasks` times `k`."),
    finished: z.boolean(),
    costUsd: z.number(),
    passAt1: rate,
  })
  .meta({ id: "EvaluationSummary" });

const rates = z.object({
  passAt1: rate,
  firstProven: rate.describe("The first attempt whose verdict is `proven` passes the hidden tests."),
  passAtK: rate,
  passHatK: rate,
});

const fixes = z.object({
  rates,
  provenAndPassed: rate.describe("Of the proven changes, those that pass the hidden tests."),
  curve: z
    .array(z.object({ k: z.int(), passAtK: rate, passHatK: rate }))
    .describe("Over the tasks that have all their attempts."),
  groups: z.record(z.enum(namesOf(GROUPINGS)), z.array(rates.extend({ name: z.string(), tasks: z.int() }))),
  measures: z.record(measure, z.object({ mean: number, median: number, p95: number, person: number, sample: z.int() })),
  usdPerPass: number,
  causes: z.record(cause, z.int()),
  judged: z.object({
    changes: z.int(),
    verdicts: z.record(z.enum(namesOf(MERGEABILITY)), z.int()),
    mergeable: rate.describe("As they are."),
    mergeableIfPassed: rate,
  }),
});

const reviews = z.object({
  recall: rate.describe("Of the changes that caused a bug, those with a finding at it."),
  falsePositives: rate.describe("Of the clean changes, those with any finding."),
  findingsPerCleanChange: number,
  unfinished: z.int().describe("Reviews that failed or were skipped. They miss their bug, and raise no false alarm."),
  usdPerReview: number,
  medianMs: number,
});

const negatives = z.object({ stopped: rate, byModel: z.int(), byHarness: z.int() });

const attempt = z.object({
  number: z.int(),
  runId: z.string(),
  passed: z.boolean(),
  cause: cause.nullable().describe("For a fix that failed."),
  why: z.string().nullable(),
  measures: z.partialRecord(measure, z.number()),
});

export const reportSchema = z.object({
  evaluation: summarySchema,
  fixes: fixes.nullable(),
  reviews: reviews.nullable(),
  negatives: negatives.nullable(),
  tasks: z.array(task.extend({ type: z.enum(["fix", "review", "negative"]), attempts: z.array(attempt) })),
  notes: z.array(z.string()),
});

const difference = z.object({
  name: z.enum(namesOf(COMPARED)),
  tasks: z.int(),
  baseline: z.number(),
  candidate: z.number(),
  interval: rate.describe("Of the candidate's share less the baseline's."),
  betterTasks: z.int(),
  worseTasks: z.int(),
  pWorse: z.number().describe("One-sided, and adjusted for the number of measures that can fail a comparison."),
  verdict: z.enum(["regression", "worse", "better", "no_clear_change"]),
});

export const comparisonSchema = z.object({
  baseline: summarySchema,
  candidate: summarySchema,
  tasks: z.int().describe("Those that both have attempted."),
  regressed: z.boolean(),
  differences: z.array(difference),
  lost: z.array(task).describe("The tasks that the candidate passes less often."),
  notes: z.array(z.string()),
});

export const judgementSchema = z.object({
  runId: z.string(),
  by: z.string(),
  verdict: z.enum(namesOf(MERGEABILITY)),
  reason: z.string().max(2000).optional(),
  at: z.number(),
});

/** It leaves out the hidden tests' outcome and other people's verdicts, which would sway a judge. */
export const sampleSchema = z.object({
  changes: z.array(
    z.object({ runId: z.string(), task, ticket: z.string(), diff: z.string(), own: judgementSchema.nullable() }),
  ),
});

export type EvaluationSummary = z.infer<typeof summarySchema>;
export type Rates = z.infer<typeof rates>;
export type FixReport = z.infer<typeof fixes>;
export type ReviewReport = z.infer<typeof reviews>;
export type EvaluationReport = z.infer<typeof reportSchema>;
export type ReportedTask = EvaluationReport["tasks"][number];
export type Difference = z.infer<typeof difference>;
export type Comparison = z.infer<typeof comparisonSchema>;
export type Judgement = z.infer<typeof judgementSchema>;
export type SampledChange = z.infer<typeof sampleSchema>["changes"][number];
