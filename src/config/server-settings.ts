import { z } from "zod";
import { oidcSettings, role } from "./oidc-settings.js";
import { variableName } from "./variable-name.js";

const token = z.strictObject({
  variable: variableName.describe("Holds the token."),
  role,
});

export const serverSettings = z.strictObject({
  host: z
    .string()
    .min(1)
    .default("127.0.0.1")
    .describe("Where `serve` listens. Beyond loopback, it needs tokens or OIDC."),
  port: z.int().min(0).max(65_535).default(7855).describe("0 takes any free port."),
  tokens: z
    .record(z.string().regex(/^[\w.@-]{1,64}$/), token)
    .default({})
    .describe("The API's tokens, each by the name that runs and approvals record."),
  oidc: oidcSettings.optional(),
  repositories: z
    .array(z.string().regex(/^\/|^[^/]+:/, "Give an absolute path or a URL"))
    .default([])
    .describe("Absolute paths or URLs that the API may work on, besides those of forges and trackers."),
  maxBudgetUsd: z
    .number()
    .positive()
    .optional()
    .describe("Lets a caller give one run a budget above `budget.usd`, up to this."),
  requestsPerMinute: z.int().positive().default(1200).describe("API requests of one token or person."),
});

export type ServerSettings = z.infer<typeof serverSettings>;
