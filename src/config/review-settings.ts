import { z } from "zod";
import { CATEGORIES } from "../domain/review.js";

export const reviewSettings = z.strictObject({
  usd: z.number().positive().default(2).describe("Model cost of one review. `budget.usd` applies if it is lower."),
  pullRequestUsd: z
    .number()
    .positive()
    .default(10)
    .describe("Once a pull request's reviews have cost this much, the service asks no model about its pushes."),
  findings: z.int().positive().default(5).describe("The most new findings that one review reports."),
  automatic: z
    .boolean()
    .default(false)
    .describe("The service reviews every opened or updated pull request. A repository can only turn it off."),
  drafts: z.boolean().default(false).describe("It reviews drafts too."),
  runUntrusted: z
    .boolean()
    .default(false)
    .describe("Run the code of forks, and of authors without write access. A repository can only turn it off."),
  block: z
    .array(z.enum(CATEGORIES))
    .default([])
    .describe("Categories that fail the status pullwright/review. All but `proof` and `policy` must earn it first."),
  minUsefulPercent: z
    .number()
    .min(0)
    .max(100)
    .default(30)
    .describe("A category goes quiet while a smaller share of its findings is useful."),
  replies: z.int().min(0).default(10).describe("The most answers that the model writes on one pull request."),
  proposeRules: z.boolean().default(true).describe("Feedback that recurs becomes a pull request on AGENTS.md."),
});

export type ReviewSettings = z.infer<typeof reviewSettings>;
