import type { Connection, ForgeSettings } from "../../config/connection-settings.js";
import { lazy } from "../../domain/lazy.js";
import { RemoteError } from "../../domain/remote-error.js";
import { webhookSecretOf } from "../../http/connection.js";
import type { Account } from "../../ports/discussion.js";
import type { Forge, ForgeRepository } from "../../ports/forge.js";
import { asListed } from "../web-address.js";
import { projectOf, repositoryAt } from "./addresses.js";
import { createAzureApi } from "./api.js";
import { ciJobs, ciLog, retryJob } from "./ci.js";
import { readAzureDelivery } from "./deliveries.js";
import { diagnose } from "./diagnose.js";
import { canWrite, readSelf } from "./people.js";
import {
  addLabel,
  createPullRequest,
  findPullRequests,
  holdsWhole,
  markReady,
  readPullRequest,
  requestReviewers,
  updatePullRequest,
} from "./pull-requests.js";
import { listRepositories, type RepositoryApi, repositoryApi } from "./repository-api.js";
import { azureReviewing } from "./reviewing.js";
import { branchOf } from "./shapes.js";
import { setProofStatus } from "./statuses.js";
import { discussionOf, reply, reviewThreads } from "./threads.js";
import { ticketIdOf } from "./work-item-fields.js";
import { azureWorkItems } from "./work-items.js";

/** One organisation of Azure DevOps, or one collection of its server. A repository's path is `PROJECT/REPO`. */
export function createAzureForge(connection: Connection<ForgeSettings>): Forge {
  const { name, settings } = connection;
  const api = createAzureApi(connection);
  const self = lazy(() => readSelf(api));
  return {
    name,
    self,
    locate(url) {
      const path = repositoryAt(settings.url, url);
      return path && asListed(path, settings.repositories);
    },
    repository: (path) => azureRepository(repositoryApi(api, path), self),
    repositories: () => listRepositories(api),
    issues: azureWorkItems(api, connection, self),
    readDelivery: (delivery) => readAzureDelivery(delivery, webhookSecretOf(connection), settings),
  };
}

function azureRepository(api: RepositoryApi, self: () => Promise<Account>): ForgeRepository {
  return {
    async describe() {
      const { defaultBranch } = await api.details();
      if (!defaultBranch) throw new RemoteError("rejected", `${api.path} is empty.`, "Push a first commit.");
      return { cloneUrl: api.webUrl, defaultBranch: branchOf(defaultBranch) };
    },
    gitAuthorization: async () => api.authorization,
    ticketId: (number) => ticketIdOf(projectOf(api.path), number),
    canWrite: (account) => canWrite(api, account),
    diagnose: async () => diagnose(api, await self()),

    findPullRequests: (branch) => findPullRequests(api, branch),
    pullRequest: (number) => readPullRequest(api, number),
    createPullRequest: (request) => createPullRequest(api, request),
    updatePullRequest: (number, text) => updatePullRequest(api, number, text),
    holdsWhole,
    markReady: (number) => markReady(api, number),
    addLabel: (number, label) => addLabel(api, number, label),
    requestReviewers: async (number, owners) => requestReviewers(api, number, owners, await self()),
    discussion: (number) => discussionOf(api, number, self),
    reviewThreads: async (number) => reviewThreads(api, number, await self()),
    reply: (number, thread, body, marker) => reply(api, number, thread, body, marker),
    ...azureReviewing(api, self),

    setProofStatus: (commit, status) => setProofStatus(api, commit, status),
    ciJobs: (pullRequest) => ciJobs(api, pullRequest),
    ciLog: (job) => ciLog(api, job),
    retryJob: (job) => retryJob(api, job),
  };
}
