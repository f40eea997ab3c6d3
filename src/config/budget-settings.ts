import { z } from "zod";

export const budgetSettings = z.strictObject({
  usd: z.number().positive().default(20).describe("Model cost of one run."),
  steps: z.int().positive().default(200).describe("Model requests of one run."),
  minutes: z.number().positive().default(120).describe("Working time of one run."),
  files: z.int().positive().default(20).describe("The most files that a plan may name."),
  attempts: z
    .int()
    .positive()
    .default(1)
    .describe("Fresh starts that a run may make until one is proven, within its one budget."),
  proofAttempts: z.int().positive().default(3).describe("Failed proofs after which a run hands back."),
});

export type Budget = z.infer<typeof budgetSettings>;
