import { z } from "zod";

export const estimateSchema = z
  .object({
    value: z.number(),
    low: z.number().describe("With `high`, the 95% confidence interval."),
    high: z.number(),
    sample: z.int().describe("How many independent units, such as tasks, it rests on."),
  })
  .meta({ id: "Estimate" });

export type Estimate = z.infer<typeof estimateSchema>;
