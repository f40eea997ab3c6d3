import { z } from "zod";

export const cacheSettings = z.strictObject({
  diskMb: z
    .int()
    .min(1)
    .default(51_200)
    .describe("What one machine's mirrors, indexes, checkouts and environments may take. The longest unused go first."),
  warmRepositories: z
    .int()
    .min(0)
    .default(10)
    .describe("How many of the busiest repositories a worker fetches, indexes and installs ahead of need."),
});
