import { z } from "zod";
import { variableName } from "./variable-name.js";

const DAY_SECONDS = 86_400;

const notification = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("slack"), urlVariable: variableName }),
  z.strictObject({ kind: z.literal("webhook"), urlVariable: variableName, secretVariable: variableName }),
]);

export const serviceSettings = z.strictObject({
  concurrentRuns: z.int().positive().default(4).describe("Fixes that work at once; in a fleet, on each worker."),
  concurrentReviews: z.int().positive().default(2).describe("The same for reviews, besides the fixes."),
  dailyUsd: z.number().positive().default(200).describe("Model cost in one UTC day, after which new work waits."),
  openPullRequests: z
    .int()
    .positive()
    .default(10)
    .describe("Open agent pull requests in one repository, at which its new tickets wait."),
  branchesInCi: z
    .int()
    .positive()
    .optional()
    .describe("Branches that wait for CI, over all repositories, at which further pushes wait. Unset, any number."),
  pollSeconds: z.number().min(0.05).max(DAY_SECONDS).default(60).describe("How often trackers are asked for tickets."),
  retrySeconds: z
    .number()
    .min(0.01)
    .max(DAY_SECONDS)
    .default(15)
    .describe("The wait after a failure. It doubles with each further one, up to 32 times this."),
  shutdownSeconds: z
    .number()
    .min(0)
    .max(DAY_SECONDS)
    .default(25)
    .describe("How long steps in flight may take to finish at shutdown."),
  notifications: z
    .array(notification)
    .default([])
    .describe("Each has a `kind` (slack or webhook) and a `urlVariable`; a webhook also has a `secretVariable`."),
});

export type ServiceSettings = z.infer<typeof serviceSettings>;
export type NotificationSettings = z.infer<typeof notification>;
