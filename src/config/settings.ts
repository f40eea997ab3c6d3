import { z } from "zod";
import { admissionSettings } from "./admission-settings.js";
import { auditSettings } from "./audit-settings.js";
import { budgetSettings } from "./budget-settings.js";
import { cacheSettings } from "./cache-settings.js";
import { forgeSettings, trackerSettings } from "./connection-settings.js";
import { deliverySettings } from "./delivery-settings.js";
import { fleetSettings } from "./fleet-settings.js";
import { followSettings } from "./follow-settings.js";
import { modelSettings } from "./model-settings.js";
import { policySettings } from "./policy-settings.js";
import { projectSettings } from "./project-settings.js";
import { proofSettings } from "./proof-settings.js";
import { reviewSettings } from "./review-settings.js";
import { rolloutSettings } from "./rollout-settings.js";
import { sandboxSettings } from "./sandbox-settings.js";
import { serverSettings } from "./server-settings.js";
import { serviceSettings } from "./service-settings.js";
import { targetSettings } from "./target-settings.js";
import { telemetrySettings } from "./telemetry-settings.js";
import { toolServerSettings } from "./tool-server-settings.js";

/** What a repository's own file may hold. */
export const repositorySettings = z.strictObject({
  admission: admissionSettings.prefault({}),
  project: projectSettings.prefault({}),
  proof: proofSettings.prefault({}),
  budget: budgetSettings.prefault({}),
  delivery: deliverySettings.prefault({}),
  follow: followSettings.prefault({}),
  review: reviewSettings.prefault({}),
  policy: policySettings.prefault({}),
});

/** Everything that decides one run. */
export const runSettings = repositorySettings.extend({
  models: modelSettings.prefault({}),
  sandbox: sandboxSettings.prefault({}),
  mcpServers: toolServerSettings,
});

/** What the operator's file may hold. */
export const operatorSettings = runSettings.extend({
  server: serverSettings.prefault({}),
  service: serviceSettings.prefault({}),
  fleet: fleetSettings.prefault({}),
  rollout: rolloutSettings(repositorySettings),
  telemetry: telemetrySettings.prefault({}),
  audit: auditSettings.prefault({}),
  cache: cacheSettings.prefault({}),
  targets: targetSettings.prefault({}),
  forges: z.record(z.string(), forgeSettings).default({}).describe("By a name of your choice."),
  trackers: z.record(z.string(), trackerSettings).default({}).describe("By a name of your choice."),
  repositories: z
    .record(z.string(), runSettings)
    .optional()
    .describe("The same settings for the repositories that match a glob, such as acme/*. Later ones win."),
});

export type Settings = z.infer<typeof runSettings>;
