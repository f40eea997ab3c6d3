import { z } from "zod";
import { RemoteError } from "../../domain/remote-error.js";
import { oneLine } from "../../domain/text.js";
import type { CiJob, ProofStatus } from "../../ports/forge.js";
import { MAX_LOG_BYTES, plainLog } from "../job-log.js";
import { OWN_STATUS_NAMES } from "../proof-status.js";
import type { RepositoryApi } from "./api.js";
import { text } from "./shapes.js";

const DESCRIPTION_LIMIT = 140;

const progress = z.object({ id: z.number(), status: z.string().nullable(), conclusion: z.string().nullable() });
const output = z.object({ title: text, summary: text, text });
const checkRun = progress.extend({
  name: z.string(),
  html_url: z.string().nullable(),
  output,
  app: z.object({ slug: z.string().optional() }).nullable(),
  check_suite: z.object({ id: z.number() }).nullable(),
});
const workflowRun = progress.extend({
  name: z.string().nullish(),
  html_url: z.string(),
  workflow_id: z.number(),
  event: z.string(),
  run_attempt: z.number().default(1),
  check_suite_id: z.number().optional(),
});
const status = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: text,
  target_url: text,
});
type CheckRun = z.output<typeof checkRun>;
type WorkflowRun = z.output<typeof workflowRun>;

const checkRuns = z.object({ check_runs: z.array(checkRun) }).transform((page) => page.check_runs);
const workflowRuns = z.object({ workflow_runs: z.array(workflowRun) }).transform((page) => page.workflow_runs);
const statuses = z.object({ statuses: z.array(status) }).transform((page) => page.statuses);

export async function setStatus({ rest, root }: RepositoryApi, context: string, commit: string, proof: ProofStatus) {
  // GitHub refuses a description that holds a character of four bytes.
  const description = oneLine(proof.description.replace(/[\u{10000}-\u{10ffff}]/gu, ""), DESCRIPTION_LIMIT);
  const json = { context, state: proof.state, description, target_url: proof.url };
  await rest({ method: "POST", path: `${root}/statuses/${commit}`, json });
}

/** A job's id starts with its kind: an Actions `job`, another App's `check`, a whole workflow `run`, or a `status`. */
export async function ciJobs(api: RepositoryApi, commit: string): Promise<CiJob[]> {
  // Runs are read first, so that one which ends meanwhile shows as pending rather than without its last jobs.
  const allRuns = await listRuns(api, commit);
  const allChecks = await api.list({ path: `${api.root}/commits/${commit}/check-runs` }, checkRuns);
  const reported = await api.list({ path: `${api.root}/commits/${commit}/status` }, statuses);

  // A workflow that starts again on one commit leaves its cancelled jobs behind, in a suite of their own.
  const runs = latestOf(allRuns, (run) => `${run.workflow_id} ${run.event}`);
  const superseded = new Set(allRuns.filter((run) => !runs.includes(run)).map((run) => run.check_suite_id));
  const checks = latestOf(
    allChecks.filter(({ check_suite }) => !check_suite || !superseded.has(check_suite.id)),
    // Two jobs of one workflow may share a name, and GitHub has already dropped their earlier attempts.
    (check) => (isActionsJob(check) ? String(check.id) : `${check.app?.slug} ${check.name}`),
  );
  return [
    ...checks.map(checkJob),
    ...runs.filter((run) => saysMoreThanItsJobs(run, checks)).map(runJob),
    ...reported.filter(({ context }) => !OWN_STATUS_NAMES.includes(context)).map(statusJob),
  ];
}

/** A server with Actions switched off has no such list. */
async function listRuns({ list, root }: RepositoryApi, commit: string): Promise<WorkflowRun[]> {
  try {
    return await list({ path: `${root}/actions/runs`, query: { head_sha: commit } }, workflowRuns);
  } catch (error) {
    if (error instanceof RemoteError && error.failure === "not_found") return [];
    throw error;
  }
}

function latestOf<Row extends { id: number }>(rows: readonly Row[], key: (row: Row) => string): Row[] {
  return [...new Map(rows.toSorted((a, b) => a.id - b.id).map((row) => [key(row), row])).values()];
}

function stateOf({ status, conclusion }: z.output<typeof progress>): CiJob["state"] {
  if (status === "waiting" || [status, conclusion].includes("action_required")) return "awaiting_approval";
  if (status !== "completed") return "pending";
  if (conclusion === "success") return "passed";
  return conclusion === "neutral" || conclusion === "skipped" ? "ignored" : "failed";
}

/** A run may await approval, fail to start, or be between two jobs, with no check that shows it. */
function saysMoreThanItsJobs(run: WorkflowRun, checks: readonly CheckRun[]): boolean {
  const state = stateOf(run);
  if (state === "passed" || state === "ignored") return false;
  return !checks.some((check) => check.check_suite?.id === run.check_suite_id && stateOf(check) === state);
}

const isActionsJob = ({ app }: CheckRun): boolean => app?.slug === "github-actions";

const checkJob = (check: CheckRun): CiJob => ({
  id: `${isActionsJob(check) ? "job" : "check"}:${check.id}`,
  name: check.name,
  state: stateOf(check),
  url: check.html_url ?? undefined,
  summary: check.output.title || (check.conclusion ?? undefined),
});

const runJob = (run: WorkflowRun): CiJob => ({
  id: `run:${run.id}:${run.run_attempt}`,
  name: run.name ?? `workflow ${run.workflow_id}`,
  state: stateOf(run),
  url: run.html_url,
  summary: run.conclusion ?? undefined,
});

const statusJob = ({ id, context, state, description, target_url }: z.output<typeof status>): CiJob => ({
  id: `status:${id}`,
  name: context,
  state: stateOf({ id, status: state === "pending" ? state : "completed", conclusion: state }),
  url: target_url || undefined,
  summary: description || undefined,
});

export async function ciLog({ rest, root }: RepositoryApi, job: CiJob): Promise<string | undefined> {
  const [kind, id] = job.id.split(":");
  if (kind !== "job" && kind !== "check") return undefined;
  if (kind === "job") {
    const log = await rest({ path: `${root}/actions/jobs/${id}/logs`, tailBytes: MAX_LOG_BYTES, accept: [404, 410] });
    if (log.status === 200) return plainLog(log.body).replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, "");
  }
  const report = (await rest({ path: `${root}/check-runs/${id}` })).as(z.object({ output })).output;
  return [report.title, report.summary, report.text].filter(Boolean).join("\n\n") || undefined;
}

/** Only its own App can rerun any other check. Actions refuses while the run is still going. */
export async function retryJob({ rest, root }: RepositoryApi, job: CiJob): Promise<boolean> {
  const [kind, id] = job.id.split(":");
  if (kind !== "job" && kind !== "run") return false;
  const response = await rest({ method: "POST", path: `${root}/actions/${kind}s/${id}/rerun`, accept: [403, 404] });
  return response.status < 300;
}
