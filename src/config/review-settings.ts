import { z } from "zod";

export const reviewSettings = z.strictObject({
  usd: z.number().positive().default(2).describe("Model cost of one review. `budget.usd` applies if it is lower."),
  findings: z.int().positive().default(5).describe("The most new findings that one review reports."),
});

export type ReviewSettings = z.infer<typeof reviewSettings>;
