import type { Connection, ForgeSettings } from "../../config/connection-settings.js";
import { webhookSecretOf } from "../../http/connection.js";
import type { Forge, ForgeRepository } from "../../ports/forge.js";
import { asListed, segmentsBelow } from "../web-address.js";
import { canWrite, diagnose, repositoryShape } from "./access.js";
import { createGiteaApi, type GiteaApi, repositoryRoute } from "./api.js";
import { raiseIssue, writableRepositories } from "./campaigning.js";
import { giteaCi } from "./ci.js";
import { giteaDiscussion } from "./comments.js";
import { readGiteaDelivery } from "./deliveries.js";
import { giteaIssues } from "./issues.js";
import { addLabel } from "./labels.js";
import { giteaPullRequests } from "./pull-requests.js";
import { giteaReviewing } from "./reviewing.js";
import { giteaReviews } from "./reviews.js";

/** Gitea, or Forgejo, which has the same API. */
export function createGiteaForge(connection: Connection<ForgeSettings>): Forge {
  const { name, settings } = connection;
  const api = createGiteaApi(connection);
  return {
    name,
    self: api.self,
    locate(url) {
      const [owner, repository] = segmentsBelow(settings.url, url) ?? [];
      return repository && asListed(`${owner}/${repository.replace(/\.git$/, "")}`, settings.repositories);
    },
    repository: (path) => giteaRepository(api, path, settings.url),
    repositories: () => writableRepositories(api),
    issues: giteaIssues(api, connection),
    readDelivery: (delivery) => readGiteaDelivery(delivery, webhookSecretOf(connection), settings.repositories),
  };
}

function giteaRepository(api: GiteaApi, path: string, forgeUrl: string): ForgeRepository {
  const route = repositoryRoute(path);
  return {
    async describe() {
      const { full_name, default_branch } = await api.get(route, repositoryShape);
      // Built from the settings, since the token goes there and a server may know itself by another name.
      return { cloneUrl: `${forgeUrl.replace(/\/$/, "")}/${full_name}.git`, defaultBranch: default_branch };
    },
    gitAuthorization: async () => api.authorization,
    ticketId: (number) => `${path}#${number}`,
    canWrite: (person) => canWrite(api, route, person),
    diagnose: () => diagnose(api, path),
    addLabel: (number, label) => addLabel(api, route, number, label),
    raiseIssue: (issue) => raiseIssue(api, route, issue),
    discussion: (number) => giteaDiscussion(api, route, number),
    ...giteaPullRequests(api, path),
    ...giteaReviews(api, route),
    ...giteaReviewing(api, route),
    ...giteaCi(api, route, forgeUrl),
  };
}
