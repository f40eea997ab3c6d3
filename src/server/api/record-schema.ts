import { z } from "zod";
import type { RunRecord } from "../../app/runs/run-record.js";
import { proofSchema, verificationSchema } from "../../proof/schema.js";
import { reviewSchema } from "./review-schema.js";

const list = <Item extends z.ZodType>(item: Item) => z.array(item).readonly();
const text = z.string();
const texts = list(text);

const proof = proofSchema.meta({ id: "Proof" });

const outcome = z.object({
  state: z.enum(["merged", "closed"]),
  by: text.optional(),
  at: z.number().describe("Milliseconds since the epoch."),
  commit: text.optional(),
  editedByPerson: z.boolean(),
  revisionRounds: z.int(),
  reviewMs: z.number(),
  reverted: z.object({ commit: text, by: text, at: z.number() }).optional(),
});

export const ticketSource = z.enum(["issue", "pr_review", "failing_test", "security_finding", "user_request"]);
export const ticketDetails = {
  location: z.object({ path: text, line: z.int().optional(), snippet: text.optional() }).optional(),
  finding: z.object({ tool: text, rule: text }).optional(),
  failingTest: text.optional(),
};

export const runStanding = {
  runId: text,
  kind: z.enum(["fix", "review"]),
  repo: text,
  status: z.enum(["active", "waiting", "deferred", "following", "ended"]),
  stage: z.enum(["admit", "prepare", "work", "prove", "publish", "follow", "find", "verify"]),
  finalStatus: z.enum(["ready_for_review", "needs_human", "blocked", "abandoned"]).nullable(),
  costUsd: z.number(),
  createdAt: text.describe("ISO 8601."),
};

/** The compiler holds this to the record's type, so that neither can lose step with the other. */
export const runRecordSchema = z
  .object({
    ...runStanding,
    baseRef: text.nullable(),
    baseCommit: text.nullable(),
    branch: text.nullable(),
    workspaceId: text.nullable(),
    task: z.object({
      source: ticketSource,
      title: text,
      reference: text.nullable(),
      acceptanceCriteria: texts,
      allowedPaths: texts,
      forbiddenPaths: texts.describe(
        "The ticket's and the settings' globs, then the default protections. One after `!` is an exception.",
      ),
      ...ticketDetails,
    }),
    session: z.object({
      model: text.nullable(),
      instructionsLoaded: texts,
      toolsAllowed: texts,
      approvalRequiredFor: texts,
    }),
    activity: list(
      z.object({
        kind: z.enum(["read", "search", "edit", "command", "test", "ci", "handoff"]),
        target: text,
        result: z.enum(["success", "failed", "blocked", "skipped"]),
      }),
    ),
    verification: list(verificationSchema),
    reason: text.nullable(),
    handBack: z.object({ cause: text, tried: texts, questions: texts }).nullable(),
    workingSet: list(z.object({ path: text, score: z.number(), why: text })),
    related: list(
      z.object({ kind: z.enum(["doc", "commit", "pull_request", "ticket"]), reference: text, title: text }),
    ),
    risks: texts,
    warnings: texts,
    proof: proof.nullable(),
    costEstimated: z.boolean(),
    durationMs: z.number(),
    pullRequest: z
      .object({
        title: text,
        body: text,
        branch: text,
        base: text,
        draft: z.boolean().optional(),
        descriptionFile: text.optional(),
        number: z.int().optional(),
        url: text.optional(),
      })
      .nullable(),
    outcome: outcome.nullable(),
    review: reviewSchema.nullable(),
  })
  .meta({ id: "RunRecord" }) satisfies z.ZodType<RunRecord>;
