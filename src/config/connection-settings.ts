import { z } from "zod";
import { variableName } from "./variable-name.js";

const url = z.url({ protocol: /^https?$/ });

const connection = z.strictObject({
  tokenVariable: variableName
    .optional()
    .describe("Holds the token. Default: GITHUB_TOKEN, JIRA_TOKEN and so on, by kind."),
  webhookSecretVariable: variableName
    .optional()
    .describe("Holds the webhook's secret. Without it, deliveries are refused."),
  label: z.string().trim().min(1).default("pullwright").describe("The label that gives a ticket to the agent."),
});

const statuses = z
  .strictObject({ started: z.string().optional(), inReview: z.string().optional(), done: z.string().optional() })
  .prefault({});

export const forgeSettings = connection.extend({
  kind: z.enum(["github", "gitlab", "gitea", "azure"]).describe("Forgejo is `gitea`."),
  url: url.describe("Its address in a browser. For Azure DevOps, with the organisation."),
  repositories: z.array(z.string().min(1)).default([]).describe("Paths, such as acme/shop, that the service works on."),
  app: z
    .strictObject({
      id: z.string().min(1).describe("A GitHub App's id, to act as the App instead of with a token."),
      privateKeyVariable: variableName.describe("Holds the App's private key, or the path of its file."),
    })
    .optional(),
  statuses,
});

export const trackerSettings = connection.extend({
  kind: z.enum(["jira", "jira-data-center", "linear"]),
  url: url.optional().describe("Jira's address. For Linear, only that of a proxy for its API and uploads."),
  user: z.string().optional().describe("For Jira Cloud: the address of the token's account."),
  projects: z
    .record(z.string(), z.string().regex(/^[^:]+:.+$/, "Write it as FORGE:PATH, such as work:acme/shop"))
    .describe("By project or team key: the repository, as FORGE:PATH."),
  query: z.string().optional().describe("JQL that narrows which labelled or assigned tickets are taken."),
  steerers: z
    .array(z.string())
    .default([])
    .describe("Accounts that may start and steer runs. Default: all who may edit the ticket."),
  criteriaField: z.string().optional().describe("The id of Jira's field for acceptance criteria."),
  statuses,
});

export type ForgeSettings = z.infer<typeof forgeSettings>;
export type TrackerSettings = z.infer<typeof trackerSettings>;

/** What an adapter is made from. A missing token is a `config` error that names its variable. */
export interface Connection<Settings> {
  readonly name: string;
  readonly settings: Settings;
  readonly variables: Readonly<Record<string, string | undefined>>;
}
