import { z } from "zod";
import { RemoteError } from "../../domain/remote-error.js";
import { oneLine } from "../../domain/text.js";
import type { CiJob, ForgeRepository, ProofStatus } from "../../ports/forge.js";
import { MAX_LOG_BYTES, plainLog } from "../job-log.js";
import { OWN_STATUS_NAMES, PROOF_STATUS_NAME } from "../proof-status.js";
import type { GiteaApi } from "./api.js";

const STATES: Readonly<Record<string, CiJob["state"]>> = {
  success: "passed",
  failure: "failed",
  error: "failed",
  warning: "ignored",
  skipped: "ignored",
};

const status = z.object({
  /** Counts up within one commit. */
  id: z.number(),
  context: z.string(),
  status: z.string(),
  description: z.string(),
  target_url: z.string(),
});
const action = z.object({ id: z.number(), html_url: z.string() });

type Ci = Pick<ForgeRepository, "setProofStatus" | "ciJobs" | "ciLog" | "retryJob">;

export async function setStatus(api: GiteaApi, route: string, context: string, commit: string, said: ProofStatus) {
  const json = { context, state: said.state, description: oneLine(said.description, 250), target_url: said.url };
  await api.send({ method: "POST", path: `${route}/statuses/${commit}`, json });
}

/** Every CI system reports to Gitea by commit status, its own Actions too. */
export function giteaCi(api: GiteaApi, route: string, forgeUrl: string): Ci {
  /** A status links to the job's page, whose numbers are not the ids that the API wants. */
  async function actionsJobId(commit: string, page: string): Promise<number | undefined> {
    const path = `${route}/actions/runs`;
    const runs = await api.list({ path, query: { head_sha: commit }, field: "workflow_runs" }, action);
    const run = runs.find(({ html_url }) => page.startsWith(`${html_url}/`));
    const jobs = run ? await api.list({ path: `${path}/${run.id}/jobs`, field: "jobs" }, action) : [];
    return jobs.find(({ html_url }) => html_url === page)?.id;
  }

  return {
    setProofStatus: (commit, proof) => setStatus(api, route, PROOF_STATUS_NAME, commit, proof),

    async ciJobs({ headCommit }) {
      const path = `${route}/commits/${headCommit}/statuses`;
      const attempts = await api.list({ path, query: { sort: "highestindex" } }, status);
      const latest = new Map(attempts.sort((a, b) => a.id - b.id).map((each) => [each.context, each]));
      for (const name of OWN_STATUS_NAMES) latest.delete(name);
      return [...latest.values()].map((each) => ({
        id: `${headCommit}:${each.id}`,
        name: each.context,
        state: STATES[each.status] ?? "pending",
        url:
          each.target_url && URL.canParse(each.target_url, forgeUrl)
            ? new URL(each.target_url, forgeUrl).href
            : undefined,
        summary: each.description || undefined,
      }));
    },

    async ciLog({ id, url }) {
      if (!url || !/\/actions\/runs\/\d+\/jobs\/\d+$/.test(url)) return undefined;
      try {
        const jobId = await actionsJobId(id.replace(/:.*/, ""), url);
        if (jobId === undefined) return undefined;
        const { body } = await api.send({ path: `${route}/actions/jobs/${jobId}/logs`, tailBytes: MAX_LOG_BYTES });
        return plainLog(body).replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z /gm, "");
      } catch (error) {
        // Logs expire, older servers have no API for them, and Gitea 1.25 lists runs only to an owner.
        if (error instanceof RemoteError && ["not_found", "unauthorized"].includes(error.failure)) return undefined;
        throw error;
      }
    },

    retryJob: async () => false,
  };
}
