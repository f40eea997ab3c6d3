import { z } from "zod";

export const auditSettings = z.strictObject({
  retentionDays: z
    .int()
    .positive()
    .optional()
    .describe("Days that an ended run's content and the audit log's notes are kept. Unset, they are kept for good."),
});
