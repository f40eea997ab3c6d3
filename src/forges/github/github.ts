import type { Connection, ForgeSettings } from "../../config/connection-settings.js";
import { webhookSecretOf } from "../../http/connection.js";
import type { Forge } from "../../ports/forge.js";
import { asListed, segmentsBelow } from "../web-address.js";
import { appIdentity } from "./app-identity.js";
import { readGithubDelivery } from "./deliveries.js";
import { tokenIdentity } from "./identity.js";
import { githubIssues } from "./issues.js";
import { githubRepository } from "./repository.js";

/** github.com, Enterprise Cloud or Enterprise Server, with a token or as an App. */
export function createGithubForge(connection: Connection<ForgeSettings>): Forge {
  const { name, settings } = connection;
  const identity = settings.app ? appIdentity(connection, settings.app) : tokenIdentity(connection);
  return {
    name,
    self: identity.self,
    locate(url) {
      const [owner, repository] = segmentsBelow(settings.url, url) ?? [];
      return repository && asListed(`${owner}/${repository.replace(/\.git$/, "")}`, settings.repositories);
    },
    repository: (path) => githubRepository(identity, new URL(settings.url).origin, path),
    repositories: identity.repositories,
    issues: githubIssues(identity, connection),
    readDelivery: (delivery) => readGithubDelivery(delivery, webhookSecretOf(connection), settings.repositories),
  };
}
