import type { Connection, ForgeSettings } from "../../config/connection-settings.js";
import { webhookSecretOf } from "../../http/connection.js";
import type { Forge, ForgeRepository } from "../../ports/forge.js";
import { canWrite, diagnose, readProject } from "./access.js";
import { locateProject } from "./addresses.js";
import { createGitlabApi, type GitlabApi, projectRoute } from "./api.js";
import { raiseIssue, writableProjects } from "./campaigning.js";
import { gitlabCi } from "./ci.js";
import { readGitlabDelivery } from "./deliveries.js";
import { gitlabIssues } from "./issues.js";
import { gitlabMergeRequests } from "./merge-requests.js";
import { gitlabDiscussion } from "./notes.js";
import { gitlabReviewing } from "./reviewing.js";
import { gitlabReviews } from "./reviews.js";

/** GitLab.com or a self-managed server. Every number here is an `iid`, the one that people see. */
export function createGitlabForge(connection: Connection<ForgeSettings>): Forge {
  const { name, settings } = connection;
  const api = createGitlabApi(connection);
  return {
    name,
    self: api.self,
    locate: (url) => locateProject(settings, url)?.path,
    repository: (path) => gitlabRepository(api, path, settings.url),
    repositories: () => writableProjects(api),
    issues: gitlabIssues(api, connection),
    readDelivery: (delivery) => readGitlabDelivery(delivery, webhookSecretOf(connection), settings),
  };
}

function gitlabRepository(api: GitlabApi, path: string, forgeUrl: string): ForgeRepository {
  const route = projectRoute(path);
  return {
    async describe() {
      const { path_with_namespace, default_branch } = await readProject(api, path);
      // Built from the settings, since the token goes there and a server may know itself by another name.
      return { cloneUrl: `${forgeUrl.replace(/\/$/, "")}/${path_with_namespace}.git`, defaultBranch: default_branch };
    },
    gitAuthorization: async () => api.gitAuthorization,
    ticketId: (number) => `${path}#${number}`,
    canWrite: (person) => canWrite(api, path, person),
    diagnose: () => diagnose(api, path),
    raiseIssue: (issue) => raiseIssue(api, route, issue),
    discussion: (number) => gitlabDiscussion(api, `${route}/merge_requests/${number}`),
    ...gitlabMergeRequests(api, route),
    ...gitlabReviews(api, route),
    ...gitlabReviewing(api, route),
    ...gitlabCi(api, route),
  };
}
