import { z } from "zod";
import { ROLLOUT_MODES } from "../domain/rollout.js";
import { modelSettings } from "./model-settings.js";

/** A run's request stores them, so they leave out servers, the sandbox and all else that may name a secret. */
function triedSettings(repository: z.ZodObject) {
  const { strong, small } = modelSettings.shape;
  return repository.extend({ models: z.strictObject({ strong, small }).optional() });
}

const names = z.array(z.string().trim().min(1)).default([]);

export function rolloutSettings(repository: z.ZodObject) {
  const rollout = z
    .strictObject({
      repositories: names.describe("Globs, such as acme/*."),
      projects: names.describe("Keys of Jira projects or Linear teams."),
      mode: z.enum(ROLLOUT_MODES).describe("What the service does with their tickets."),
      percent: z.number().min(1).max(90).default(20).describe("The share of a canary's tickets that get `settings`."),
      settings: triedSettings(repository)
        .optional()
        .describe("What is tried: `models.strong`, `models.small`, and whatever a repository's own file may hold."),
    })
    .refine(({ repositories, projects }) => repositories.length + projects.length > 0, {
      message: 'Give `repositories` or `projects`. For everything, write repositories: ["**"]',
    })
    .refine(({ mode, settings }) => mode !== "canary" || settings !== undefined, {
      message: "A canary needs the `settings` that it tries",
    });
  return z
    .record(z.string(), rollout)
    .default({})
    .describe("By a name of your choice, such as a team's. Later ones win, and a ticket that none covers is live.");
}
