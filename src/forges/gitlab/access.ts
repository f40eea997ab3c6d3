import { z } from "zod";
import type { Diagnosis } from "../../domain/diagnosis.js";
import { DAY_MS } from "../../domain/durations.js";
import { RemoteError } from "../../domain/remote-error.js";
import type { Account } from "../../ports/discussion.js";
import { ACCESS_CURE, type GitlabApi, projectRoute } from "./api.js";

const DEVELOPER = 30;
const EXPIRY_WARNING_MS = 14 * DAY_MS;

const project = z.object({
  path_with_namespace: z.string(),
  default_branch: z.string().nullish(),
  empty_repo: z.boolean().optional(),
  archived: z.boolean().optional(),
  merge_requests_access_level: z.string().optional(),
});

export async function readProject(api: GitlabApi, path: string) {
  const { default_branch, empty_repo, ...found } = await api.get(projectRoute(path), project);
  // An empty repository still names a default branch.
  if (empty_repo) throw new RemoteError("rejected", `${path} is empty.`, "Push a first commit.");
  if (default_branch) return { ...found, default_branch };
  throw new RemoteError("rejected", `${path} has no branch that the agent can see.`, ACCESS_CURE);
}

/** Counts membership through a group too. */
export async function canWrite(api: GitlabApi, path: string, { id }: Account): Promise<boolean> {
  const response = await api.send({
    path: `${projectRoute(path)}/members/all/${encodeURIComponent(id)}`,
    accept: [404],
  });
  if (response.status === 404) return false;
  const member = response.as(z.object({ access_level: z.number(), state: z.string() }));
  return member.state === "active" && member.access_level >= DEVELOPER;
}

type Finding = Omit<Diagnosis, "subject">;
const problem = (detail: string, cure?: string): Finding => ({ status: "problem", detail, cure });

export async function diagnose(api: GitlabApi, subject: string): Promise<Diagnosis[]> {
  const findings = await examine(api, subject).catch((error: unknown) => {
    if (error instanceof RemoteError) return [problem(error.message, error.cure)];
    throw error;
  });
  return findings.map((finding) => ({ subject, ...finding }));
}

async function examine(api: GitlabApi, path: string): Promise<Finding[]> {
  const self = await api.self();
  const { archived, merge_requests_access_level, default_branch } = await readProject(api, path);
  if (archived) return [problem("It is archived.", "Unarchive it.")];
  if (merge_requests_access_level === "disabled") return [problem("Merge requests are off.", "Turn them on.")];
  if (!(await canWrite(api, path, self))) return [problem(`${self.name} cannot push.`, ACCESS_CURE)];
  return [await examineToken(api, self), await examineBranch(api, path, default_branch)];
}

async function examineToken(api: GitlabApi, self: Account): Promise<Finding> {
  const shape = z.object({ scopes: z.array(z.string()), expires_at: z.string().nullish() });
  const { scopes, expires_at } = await api.get("/personal_access_tokens/self", shape);
  if (!scopes.includes("api")) return problem("The token lacks the scope api.", ACCESS_CURE);
  if (expires_at && Date.parse(expires_at) < Date.now() + EXPIRY_WARNING_MS) {
    return { status: "warning", detail: `The token expires on ${expires_at}.`, cure: "Rotate it." };
  }
  return { status: "ok", detail: `${self.name} can push, comment and open merge requests.` };
}

async function examineBranch(api: GitlabApi, path: string, branch: string): Promise<Finding> {
  const shape = z.object({ protected: z.boolean(), can_push: z.boolean() });
  const rules = await api.get(`${projectRoute(path)}/repository/branches/${encodeURIComponent(branch)}`, shape);
  if (rules.protected && !rules.can_push) return { status: "ok", detail: `${branch} is protected.` };
  const detail = `${branch} is not protected: the agent's token could push to it.`;
  return { status: "warning", detail, cure: "Protect it, and let only Maintainers push and merge." };
}
