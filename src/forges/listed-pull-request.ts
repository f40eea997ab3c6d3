import { z } from "zod";
import { time } from "./time.js";

/** As both GitHub and Gitea list one. */
export const listedPullRequest = z
  .object({ number: z.number(), head: z.object({ sha: z.string() }), created_at: time, updated_at: time })
  .transform(({ number, head, created_at, updated_at }) => ({
    number,
    headCommit: head.sha,
    createdAt: created_at,
    updatedAt: updated_at,
  }));
