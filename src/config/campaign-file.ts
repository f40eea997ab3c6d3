import { Cron } from "croner";
import { z } from "zod";
import { PullwrightError } from "../domain/errors.js";
import { type Origin, parseYaml, respell, validate } from "./document.js";

export const MAX_CAMPAIGN_BYTES = 512 * 1024;
export const MOST_REPOSITORIES = 10_000;
/** Linux refuses a much longer argument. */
const LONGEST_COMMAND = 30_000;

const text = (longest: number) =>
  z
    .string()
    .trim()
    .min(1)
    .max(longest)
    .refine((value) => !value.includes("\0") && value.isWellFormed(), "Remove the characters that are not text");
const command = text(LONGEST_COMMAND);
const globs = z.array(text(500)).max(1000).default([]);

export const campaignFile = z
  .strictObject({
    name: z
      .string()
      .toLowerCase()
      .regex(/^[a-z0-9][a-z0-9-]{0,59}$/, "Use up to 60 letters, digits and dashes"),
    title: text(120),
    repositories: z.array(text(1000)).min(1).max(MOST_REPOSITORIES),
    exclude: globs,
    base: text(200)
      .regex(/^[^-\p{Cc}]\P{Cc}*$/u, "Give a branch")
      .optional(),
    check: command.optional(),
    codemod: z.union([command, z.strictObject({ command, registries: z.boolean().default(false) })]).optional(),
    flakyTests: z.strictObject({ runs: z.int().min(2).max(200) }).optional(),
    instructions: text(50_000).optional(),
    allowedPaths: globs,
    forbiddenPaths: globs,
    pilot: z.int().positive().default(5),
    wave: z.int().positive().default(20),
    minSuccessPercent: z.number().min(0).max(100).default(80),
    concurrentRuns: z.int().positive().default(4),
    budget: z
      .strictObject({ usd: z.number().positive().default(100), usdPerRepository: z.number().positive().default(5) })
      .prefault({}),
    model: text(200).optional(),
    batch: z.boolean().default(false),
    schedule: text(100).optional(),
    timeZone: text(100).default("UTC"),
  })
  .superRefine((file, context) => {
    const complain = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
    if (!file.codemod && !file.instructions) complain("instructions", "Give instructions, a codemod or both");
    if (file.flakyTests && file.codemod) complain("flakyTests", "It does not go with a codemod");
    if (!isTimeZone(file.timeZone)) complain("timeZone", "Give a zone such as Europe/Berlin");
    else if (file.schedule && !isSchedule(file))
      complain("schedule", 'Give the five fields of cron for a time that comes, such as "0 6 * * MON"');
  });

export type CampaignFile = z.output<typeof campaignFile>;
type Timing = { readonly schedule?: string; readonly timeZone: string };

/** `name` is the file's, for errors. */
export function parseCampaignFile(content: string, name: string): CampaignFile {
  if (content.length > MAX_CAMPAIGN_BYTES) throw campaignTooLarge(name);
  const origin: Origin = { name, kind: "usage", cure: "Correct the file; docs/campaigns.md lists every key." };
  return validate(campaignFile, respell(campaignFile, parseYaml(content, origin), origin), origin);
}

export const campaignTooLarge = (name: string): PullwrightError =>
  new PullwrightError("usage", `${name} is larger than ${MAX_CAMPAIGN_BYTES / 1024} KB.`, "Select by patterns.");

/** The schedule's first time after `after`. */
export function nextTime({ schedule, timeZone }: Timing, after: number): number | undefined {
  if (!schedule) return undefined;
  return new Cron(schedule, { timezone: timeZone, mode: "5-part" }).nextRun(new Date(after))?.getTime();
}

function isSchedule(timing: Timing): boolean {
  try {
    // The library would take a text with a colon for a single date.
    return !timing.schedule?.includes(":") && nextTime(timing, Date.now()) !== undefined;
  } catch {
    return false;
  }
}

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}
