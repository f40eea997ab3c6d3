import { z } from "zod";
import { oneLine } from "../../domain/text.js";
import type { CiJob, ProofStatus } from "../../ports/forge.js";
import { OWN_STATUS_NAMES, PROOF_STATUS_NAME, REVIEW_STATUS_NAME } from "../proof-status.js";
import { pullRequestNumbers } from "./pull-requests.js";
import type { RepositoryApi } from "./repository-api.js";

const DESCRIPTION_LIMIT = 250;
const STATES: Readonly<Record<string, CiJob["state"]>> = {
  succeeded: "passed",
  failed: "failed",
  error: "failed",
  notApplicable: "ignored",
};

const status = z.object({
  id: z.number(),
  state: z.string().default("notSet"),
  context: z.object({ name: z.string(), genre: z.string().nullish() }),
  description: z.string().nullish(),
  targetUrl: z.string().nullish(),
  iterationId: z.number().optional(),
});
type Status = z.output<typeof status>;

const iteration = z.object({ id: z.number(), sourceRefCommit: z.object({ commitId: z.string() }) });

/** A pull request's page and its policies see only its own statuses, so the proof goes on both. */
export async function setProofStatus(api: RepositoryApi, commit: string, proof: ProofStatus): Promise<void> {
  const json = written(PROOF_STATUS_NAME, proof);
  await api.send({ method: "POST", path: `${api.root}/commits/${commit}/statuses`, json });
  for (const { name } of (await api.branches("pullwright/")).filter(({ objectId }) => objectId === commit)) {
    for (const number of await pullRequestNumbers(api, name, "active")) await putOn(api, number, commit, json);
  }
}

export const setReviewStatus = (api: RepositoryApi, number: number, commit: string, said: ProofStatus) =>
  putOn(api, number, commit, written(REVIEW_STATUS_NAME, said));

function written(fullName: string, { state, description, url }: ProofStatus): object {
  const [genre, name] = fullName.split("/");
  return {
    context: { genre, name },
    state: state === "success" ? "succeeded" : "failed",
    description: oneLine(description, DESCRIPTION_LIMIT),
    targetUrl: url,
  };
}

async function putOn(api: RepositoryApi, number: number, commit: string, json: object): Promise<void> {
  // Without an iteration, the status would also vouch for every later push.
  const iterationId = (await iterationsOf(api, number, commit)).at(-1);
  const path = `${api.root}/pullRequests/${number}/statuses`;
  await api.send({ method: "POST", path, json: { ...json, iterationId } });
}

/** Each push to a pull request is an iteration. These are the ones that made `commit` its head. */
export async function iterationsOf(api: RepositoryApi, number: number, commit: string): Promise<number[]> {
  const iterations = await api.rows({ path: `${api.root}/pullRequests/${number}/iterations` }, iteration);
  return iterations.filter(({ sourceRefCommit }) => sourceRefCommit.commitId === commit).map(({ id }) => id);
}

/** What other systems have reported on the commit, or on the pull request while that was its head. */
export async function statusJobs(api: RepositoryApi, number: number, commit: string): Promise<CiJob[]> {
  const onCommit = await api.list(
    { path: `${api.root}/commits/${commit}/statuses`, query: { latestOnly: true } },
    status,
    "",
  );
  const onPullRequest = await api.rows({ path: `${api.root}/pullRequests/${number}/statuses` }, status);
  const current = onPullRequest.some(({ iterationId }) => iterationId) ? await iterationsOf(api, number, commit) : [];
  return [
    ...latestJobs(onCommit, `commit-status:${commit}`),
    ...latestJobs(
      onPullRequest.filter(({ iterationId }) => !iterationId || current.includes(iterationId)),
      "status",
    ),
  ];
}

function latestJobs(statuses: readonly Status[], kind: string): CiJob[] {
  const nameOf = ({ genre, name }: Status["context"]): string => (genre ? `${genre}/${name}` : name);
  const latest = new Map(statuses.toSorted((a, b) => a.id - b.id).map((each) => [nameOf(each.context), each]));
  for (const name of OWN_STATUS_NAMES) latest.delete(name);
  return [...latest].map(([name, { id, state, description, targetUrl }]) => ({
    id: `${kind}:${id}`,
    name,
    state: STATES[state] ?? "pending",
    url: targetUrl ?? undefined,
    summary: description ?? undefined,
  }));
}
