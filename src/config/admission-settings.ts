import { z } from "zod";

const TICKET_KINDS = ["bug", "feature", "other"] as const;

export const admissionSettings = z.strictObject({
  kinds: z
    .array(z.enum(TICKET_KINDS))
    .default([...TICKET_KINDS])
    .describe("The kinds of ticket that are taken, as told by their words."),
  minWords: z.int().min(0).default(0).describe("A ticket with fewer words in its title and body is handed back."),
  maxWords: z.int().positive().optional().describe("A ticket with more is handed back."),
  requireCode: z
    .boolean()
    .default(false)
    .describe("Hand back a ticket that shows no code, path, call or identifier, and names no failing test."),
});

export type AdmissionSettings = z.infer<typeof admissionSettings>;

export function tightenAdmission(granted: AdmissionSettings, wanted: AdmissionSettings): AdmissionSettings {
  const most = [granted.maxWords, wanted.maxWords].filter((words) => words !== undefined);
  return {
    kinds: granted.kinds.filter((kind) => wanted.kinds.includes(kind)),
    minWords: Math.max(granted.minWords, wanted.minWords),
    ...(most.length > 0 && { maxWords: Math.min(...most) }),
    requireCode: granted.requireCode || wanted.requireCode,
  };
}
