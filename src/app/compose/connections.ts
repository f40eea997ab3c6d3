import type { Connection, ForgeSettings, TrackerSettings } from "../../config/connection-settings.js";
import { forgesOf } from "../../config/forges-of.js";
import { installationSettings, type SettingsLayer } from "../../config/settings-files.js";
import { PullwrightError } from "../../domain/errors.js";
import { lazy } from "../../domain/lazy.js";
import type { Connections } from "../../ports/connections.js";
import type { Forge } from "../../ports/forge.js";
import type { Tracker } from "../../ports/tracker.js";
import type { WebhookSource } from "../../ports/webhook.js";

type Variables = Connection<unknown>["variables"];

export function composeConnections(operator: SettingsLayer, variables: Variables): Connections {
  const installation = installationSettings(operator);
  const forgeSettings = forgesOf(installation.forges, variables);
  const forges = openedOnce(forgeSettings, variables, createForge);
  const trackers = openedOnce(installation.trackers, variables, createTracker);

  const forge = async (name: string): Promise<Forge> => (await forges.get(name)?.()) ?? unknownConnection(name);
  const tracker = async (name: string): Promise<Tracker> =>
    (await trackers.get(name)?.()) ?? (await forge(name)).issues;
  // Only the forge at a URL's own host is opened, so that another's missing token is no obstacle.
  const forgesAt = (url: string): string[] =>
    Object.entries(forgeSettings).flatMap(([name, settings]) =>
      url.includes(new URL(settings.url).hostname) ? name : [],
    );

  return {
    forgeNames: [...forges.keys()],
    trackerNames: [...forges.keys(), ...trackers.keys()],
    forge,
    tracker,
    webhookSource: async (name) => (await trackers.get(name)?.()) ?? forge(name),

    async locateRepository(url) {
      for (const name of /^(?:https?|ssh):\/\/|^[\w.-]+@/.test(url) ? forgesAt(url) : []) {
        const path = (await forge(name)).locate(url);
        if (path) return { name, path };
      }
      return undefined;
    },

    async locateTicket(urlOrKey) {
      for (const name of [...forgesAt(urlOrKey), ...trackers.keys()]) {
        const candidate = await tracker(name);
        const id = candidate.locate(urlOrKey);
        if (id) return { tracker: candidate, id };
      }
      return undefined;
    },
  };
}

function openedOnce<Settings, Adapter>(
  all: Readonly<Record<string, Settings>>,
  variables: Variables,
  create: (connection: Connection<Settings>) => Promise<Adapter>,
): Map<string, () => Promise<Adapter>> {
  return new Map(
    Object.entries(all).map(([name, settings]) => [name, lazy(() => create({ name, settings, variables }))]),
  );
}

function unknownConnection(name: string): never {
  throw new PullwrightError(
    "config",
    `No forge or tracker is named ${name}.`,
    "Add it under `forges` or `trackers` in the settings.",
  );
}

async function createForge(connection: Connection<ForgeSettings>): Promise<Forge> {
  switch (connection.settings.kind) {
    case "github":
      return (await import("../../forges/github/github.js")).createGithubForge(connection);
    case "gitlab":
      return (await import("../../forges/gitlab/gitlab.js")).createGitlabForge(connection);
    case "gitea":
      return (await import("../../forges/gitea/gitea.js")).createGiteaForge(connection);
    case "azure":
      return (await import("../../forges/azure/azure.js")).createAzureForge(connection);
  }
}

async function createTracker(connection: Connection<TrackerSettings>): Promise<Tracker & WebhookSource> {
  return connection.settings.kind === "linear"
    ? (await import("../../trackers/linear/linear.js")).createLinearTracker(connection)
    : (await import("../../trackers/jira/jira.js")).createJiraTracker(connection);
}
