import { z } from "zod";
import { estimateSchema } from "./estimate.js";

export const ROLLOUT_MODES = ["off", "shadow", "canary", "live"] as const;

/** How a rollout took a run's ticket. It is fixed when the run is created, so every process works alike. */
export interface Enrolment {
  readonly name: string;
  /** Equal while the rollout's name, mode and settings stay the same. */
  readonly key: string;
  readonly mode: Exclude<(typeof ROLLOUT_MODES)[number], "off">;
  /** Equal for the runs of one ticket. */
  readonly ticket: string;
  /** The chance that the ticket had of getting `settings`. */
  readonly share: number;
  /** Over the operator's settings. Absent for a canary's ticket that keeps to those. */
  readonly settings?: Readonly<Record<string, unknown>>;
  /** For a shadow run, whose request names no ticket, since nothing may be said there. */
  readonly watched?: { readonly tracker: string; readonly id: string; readonly url: string };
}

const likeness = z.object({
  commits: z.array(z.string()),
  fileRecall: z.number().optional(),
  irrelevantFiles: z.number().optional(),
  similarity: z.number().optional(),
  changedLines: z.number().optional(),
  personLines: z.number(),
  passesTheirTests: z.boolean().optional().describe("Absent if the fix has no test that fails before it here."),
});

const result = z.object({
  /** `void` says nothing of the configuration. A shadow run that `succeeded` would have been published. */
  outcome: z.enum(["succeeded", "failed", "void"]),
  reason: z.string(),
  costUsd: z.number(),
  person: likeness.optional(),
});
export type TrialResult = z.infer<typeof result>;

/** One run under a rollout. Its result is recorded once, and never changes. */
export interface Trial {
  readonly runId: string;
  readonly repo: string;
  readonly title: string;
  readonly enrolment: Enrolment;
  readonly result?: TrialResult;
}

const withdrawal = z.object({ at: z.number(), reason: z.string() });
export type Withdrawal = z.infer<typeof withdrawal>;

const number = z.number().nullable();
const arm = z.object({ pending: z.int(), succeeded: estimateSchema.nullable(), usdPerTicket: number });

export const standingSchema = z.object({
  name: z.string(),
  mode: z.enum(ROLLOUT_MODES),
  repositories: z.array(z.string()),
  projects: z.array(z.string()),
  percent: number,
  arms: z.object({ new: arm, current: arm }),
  evidence: z.array(z.number()).describe("That a canary does worse, after each ticket."),
  decisiveEvidence: z.number(),
  withdrawal: withdrawal.nullable(),
  shadow: z
    .object({
      compared: z.int(),
      passesTheirTests: estimateSchema.nullable(),
      fileRecall: number,
      irrelevantFiles: number,
      similarity: number,
      changedLines: number,
      personLines: number,
    })
    .nullable(),
  latest: z.array(
    z.object({ runId: z.string(), repo: z.string(), title: z.string(), isNew: z.boolean(), result: result.nullable() }),
  ),
});
export type RolloutStanding = z.infer<typeof standingSchema>;

const forecast = z.object({
  admitted: z.number().describe("Tickets."),
  merged: z.number().describe("A task with several attempts counts by the share that passed."),
  mergeRate: estimateSchema.nullable(),
  spentUsd: z.number(),
  usdPerMerge: number,
});
export type Forecast = z.infer<typeof forecast>;

export const proposalSchema = z.object({
  evaluations: z.array(z.string()),
  tasks: z.int(),
  liveTickets: z.int(),
  asItWas: forecast,
  rules: z.array(forecast.extend({ rule: z.string() })).describe("Each on top of those before it."),
  heldOut: forecast.nullable().describe("With each ticket judged by rules that were chosen without it."),
  settings: z.string().nullable().describe("YAML for the operator's file."),
  reason: z.string(),
});
export type Proposal = z.infer<typeof proposalSchema>;
