import { z } from "zod";
import { oneLine } from "../../domain/text.js";
import type { CiJob, ForgePullRequest, ForgeRepository, ProofStatus } from "../../ports/forge.js";
import { MAX_LOG_BYTES } from "../job-log.js";
import { OWN_STATUS_NAMES, PROOF_STATUS_NAME } from "../proof-status.js";
import type { GitlabApi } from "./api.js";
import { plainTrace } from "./trace.js";

/** Any other status, such as `created` or `waiting_for_resource`, is pending. */
const STATES: Readonly<Record<string, CiJob["state"]>> = {
  success: "passed",
  failed: "failed",
  canceled: "failed",
  skipped: "ignored",
  manual: "awaiting_approval",
};

const pipeline = z.object({
  id: z.number(),
  project_id: z.number(),
  sha: z.string(),
  ref: z.string(),
  status: z.string(),
  source: z.string().nullish(),
  web_url: z.string(),
});
const job = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean().nullish(),
  web_url: z.string().nullish(),
  target_url: z.string().nullish(),
  failure_reason: z.string().nullish(),
  description: z.string().nullish(),
  downstream_pipeline: pipeline.nullish(),
});
type Pipeline = z.output<typeof pipeline>;
type Job = z.output<typeof job>;

type Ci = Pick<ForgeRepository, "setProofStatus" | "ciJobs" | "ciLog" | "retryJob">;

export function gitlabCi(api: GitlabApi, route: string): Ci {
  /** `head_pipeline` will not do: it may be null, be of an older commit, or hold only the proof's status. */
  async function headPipelines({ number, headCommit }: ForgePullRequest): Promise<Pipeline[]> {
    const all = await api.list({ path: `${route}/merge_requests/${number}/pipelines` }, pipeline);
    const own = all.filter(({ source }) => source !== "external").sort((a, b) => a.id - b.id);
    const onHead = new Map(own.filter(({ sha }) => sha === headCommit).map((each) => [each.ref, each]));
    // A merged-results pipeline runs on a commit that GitLab makes from the head and the base.
    const merged = own.findLast(({ ref }) => ref === `refs/merge-requests/${number}/merge`);
    if (merged) {
      const commit = `${route}/repository/commits/${merged.sha}`;
      const { parent_ids } = await api.get(commit, z.object({ parent_ids: z.array(z.string()) }));
      if (parent_ids.includes(headCommit)) onHead.set(merged.ref, merged);
    }
    return [...onHead.values()];
  }

  async function jobsOf(parent: Pipeline, prefix = ""): Promise<CiJob[]> {
    const path = `${route}/pipelines/${parent.id}`;
    const named = (kind: string, each: Job): CiJob => {
      // What follows a blocking manual job stays `created` until a person acts.
      const status = parent.status === "manual" && each.status === "created" ? "manual" : each.status;
      return toCiJob(kind, { ...each, status, name: prefix + each.name });
    };
    const jobs = (await api.list({ path: `${path}/jobs` }, job)).map((each) => named("job", each));
    for (const bridge of await api.list({ path: `${path}/bridges` }, job)) {
      const child = bridge.downstream_pipeline;
      // Another project's jobs are its own affair, and its logs may be private: the bridge speaks for them.
      const isChild = child?.project_id === parent.project_id && !bridge.allow_failure;
      jobs.push(...(isChild ? await jobsOf(child, `${prefix}${bridge.name} / `) : [named("bridge", bridge)]));
    }
    // A pipeline whose definition is invalid fails with no job at all.
    return jobs.length > 0 ? jobs : [named("pipeline", { ...parent, name: "pipeline" })];
  }

  async function outsideStatuses(commit: string): Promise<CiJob[]> {
    const all = await api.list(
      { path: `${route}/repository/commits/${commit}/statuses`, query: { stage: "external" } },
      job,
    );
    const latest = new Map(all.sort((a, b) => a.id - b.id).map((each) => [each.name, each]));
    for (const name of OWN_STATUS_NAMES) latest.delete(name);
    return [...latest.values()].map((each) => toCiJob("status", each));
  }

  return {
    setProofStatus: (commit, status) => setStatus(api, route, PROOF_STATUS_NAME, commit, status),

    async ciJobs(pullRequest) {
      const jobs: CiJob[] = [];
      for (const each of await headPipelines(pullRequest)) jobs.push(...(await jobsOf(each)));
      // A stage of the pipeline's own may be called `external` too.
      const known = new Set(jobs.map(({ id }) => id.replace(/^(job|bridge):/, "status:")));
      return [...jobs, ...(await outsideStatuses(pullRequest.headCommit)).filter(({ id }) => !known.has(id))];
    },

    async ciLog({ id }) {
      const number = /^job:(\d+)$/.exec(id)?.[1];
      if (!number) return undefined;
      const response = await api.send({
        path: `${route}/jobs/${number}/trace`,
        tailBytes: MAX_LOG_BYTES,
        accept: [404],
      });
      if (response.status === 404 || response.body.length === 0) return undefined;
      return plainTrace(response.body);
    },

    async retryJob({ id }) {
      const number = /^(?:job|bridge):(\d+)$/.exec(id)?.[1];
      if (!number) return false;
      // 403 is also the answer for a job that is archived, still running or retried already.
      const { status } = await api.send({ method: "POST", path: `${route}/jobs/${number}/retry`, accept: [403, 404] });
      return status < 300;
    },
  };
}

export async function setStatus(api: GitlabApi, route: string, name: string, commit: string, status: ProofStatus) {
  const { state, description, url } = status;
  const json = {
    name,
    state: state === "failure" ? "failed" : state,
    description: oneLine(description, 255),
    target_url: url && url.length <= 255 ? url : undefined,
  };
  await api.send({ method: "POST", path: `${route}/statuses/${commit}`, json });
}

function toCiJob(kind: string, found: Job): CiJob {
  return {
    id: `${kind}:${found.id}`,
    name: found.name,
    state: found.allow_failure ? "ignored" : (STATES[found.status] ?? "pending"),
    url: found.web_url ?? found.target_url ?? undefined,
    summary: found.status === "canceled" ? "canceled" : (found.failure_reason ?? found.description ?? undefined),
  };
}
