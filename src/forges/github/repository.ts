import { z } from "zod";
import { RemoteError } from "../../domain/remote-error.js";
import type { Account } from "../../ports/discussion.js";
import type { ForgeRepository } from "../../ports/forge.js";
import { PROOF_STATUS_NAME } from "../proof-status.js";
import type { RepositoryApi } from "./api.js";
import { raiseIssue } from "./campaigning.js";
import { ciJobs, ciLog, retryJob, setStatus } from "./ci.js";
import { discussionOf } from "./comments.js";
import { diagnose } from "./diagnose.js";
import type { Identity } from "./identity.js";
import {
  createPullRequest,
  findPullRequests,
  markReady,
  readPullRequest,
  requestReviewers,
  updatePullRequest,
} from "./pull-requests.js";
import { githubReviewing } from "./reviewing.js";
import { reply, reviewThreads } from "./reviews.js";
import { user } from "./shapes.js";
import { createSignedCommit } from "./signed-commit.js";

const description = z.object({ full_name: z.string(), default_branch: z.string() });
const collaborator = z.object({ permission: z.string(), user: user.nullable() });

export function repositoryApi(identity: Identity, path: string): RepositoryApi {
  const [, owner, name] = /^(\w[\w-]*)\/((?!\.\.?$)[\w.-]+)$/.exec(path) ?? [];
  if (!owner || !name) {
    throw new RemoteError("not_found", `${path} is not the path of a repository.`, "Write it as OWNER/NAME.");
  }
  return { ...identity.access(owner, name).api, owner, name, root: `/repos/${path}` };
}

export function githubRepository(identity: Identity, webUrl: string, path: string): ForgeRepository {
  const api = repositoryApi(identity, path);
  const access = identity.access(api.owner, api.name);
  return {
    async describe() {
      const { full_name, default_branch } = (await api.rest({ path: api.root })).as(description);
      // Built from the settings, since the token goes there.
      return { cloneUrl: `${webUrl}/${full_name}.git`, defaultBranch: default_branch };
    },
    async gitAuthorization() {
      return `Basic ${Buffer.from(`x-access-token:${(await access.grant()).token}`).toString("base64")}`;
    },
    ticketId: (number) => `${path}#${number}`,
    canWrite: (account) => canWrite(api, account),
    diagnose: () => diagnose(api, access),

    findPullRequests: (branch) => findPullRequests(api, branch),
    pullRequest: (number) => readPullRequest(api, number),
    createPullRequest: (request) => createPullRequest(api, request),
    updatePullRequest: (number, text) => updatePullRequest(api, number, text),
    markReady: (number) => markReady(api, number),
    addLabel: (number, label) => addLabel(api, number, label),
    requestReviewers: (number, owners) => requestReviewers(api, number, owners),
    raiseIssue: async (issue) => raiseIssue(api, await identity.self(), issue),
    discussion: (number) => discussionOf(api, number),
    reviewThreads: async (number) => reviewThreads(api, number, await identity.self()),
    reply: (number, thread, body, marker) => reply(api, number, thread, body, marker),
    ...githubReviewing(api),

    setProofStatus: (commit, status) => setStatus(api, PROOF_STATUS_NAME, commit, status),
    ciJobs: ({ headCommit }) => ciJobs(api, headCommit),
    ciLog: (job) => ciLog(api, job),
    retryJob: (job) => retryJob(api, job),
    ...(identity.isApp && { createSignedCommit: (commit) => createSignedCommit(api, commit) }),
  };
}

/** The id is compared too, since a login that is given up can be taken by another. */
export async function canWrite({ rest, root }: RepositoryApi, account: Account): Promise<boolean> {
  const path = `${root}/collaborators/${encodeURIComponent(account.name)}/permission`;
  const response = await rest({ path, accept: [404] });
  if (response.status === 404) return false;
  const { permission, user } = response.as(collaborator);
  return user?.id === account.id && (permission === "write" || permission === "admin");
}

/** GitHub itself creates a label that the repository lacks. */
export async function addLabel({ rest, root }: RepositoryApi, number: number, label: string): Promise<void> {
  await rest({ method: "POST", path: `${root}/issues/${number}/labels`, json: { labels: [label] } });
}
