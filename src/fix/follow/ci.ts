import { keyOf } from "../../domain/digest.js";
import { MINUTE_MS } from "../../domain/durations.js";
import { type CiJob, type CiState, WAITING_FOR_CI } from "../../domain/follow-events.js";
import { entriesOf, type JournalEvent, lastEntry } from "../../domain/journal.js";
import { oneLine } from "../../domain/text.js";
import { commentOnce } from "../forge-link.js";
import { askOwners } from "../publishing/pull-request.js";
import { answerFailure } from "./ci-repair.js";
import { rest, type Watch } from "./watch.js";

/** For this long after a retry, the forge may still show the attempt that failed. */
const RETRY_SHOWS_WITHIN_MS = 2 * MINUTE_MS;

/** The first of these that any job is in is the state of the whole. */
const PRECEDENCE = ["pending", "failed", "awaiting_approval", "passed"] as const;

const stateOf = (jobs: readonly CiJob[]): CiState =>
  PRECEDENCE.find((state) => jobs.some((job) => job.state === state)) ?? "none";

export async function lookAtCi(watch: Watch): Promise<JournalEvent[]> {
  const { context, limits } = watch;
  const jobs = await observe(watch);
  const failed = jobs.filter(({ state }) => state === "failed");
  // Some CI starts only when a draft becomes ready.
  const since = context.held.entries.findLast(
    ({ type }) => type === "branch_pushed" || type === "pull_request_published",
  );
  const minutes = (Date.now() - (since?.at ?? 0)) / MINUTE_MS;
  const overdue = minutes > limits.ciMinutes;
  const stopped = "Pullwright has stopped waiting for it. That is neither a pass nor a failure.";

  switch (stateOf(jobs)) {
    case "passed":
      return becomeReady(watch, ["CI passed.", ...(await flagFlaky(watch))].join(" "));
    case "none":
      if (watch.published.draft && minutes < limits.ciStartMinutes)
        return rest(watch, "ready_for_review", WAITING_FOR_CI);
      return becomeReady(watch, "No CI has reported on the latest commit.");
    case "failed":
      return answerFailure(watch, failed);
    case "awaiting_approval":
      return rest(
        watch,
        "needs_human",
        `CI waits for a person to approve its run.${overdue ? ` ${stopped}` : ""}`,
        "ci_approval",
      );
    case "pending":
      if (!overdue) return rest(watch, "ready_for_review", WAITING_FOR_CI);
      if (failed.length > 0) return answerFailure(watch, failed);
      return rest(watch, "needs_human", `CI has not finished in ${limits.ciMinutes} minutes. ${stopped}`, "ci_overdue");
  }
}

/** Reads the jobs on the pull request's head, and records them if they have changed. */
async function observe({ context: { held }, forge, live }: Watch): Promise<CiJob[]> {
  const retried = entriesOf(held.entries, "ci_retried").filter(({ at }) => Date.now() - at < RETRY_SHOWS_WITHIN_MS);
  const jobs = (await forge.repository.ciJobs(live)).map(
    (job): CiJob =>
      job.state === "failed" && retried.some((entry) => entry.job.id === job.id) ? { ...job, state: "pending" } : job,
  );
  const outline = (commit?: string, list: readonly CiJob[] = []): string =>
    keyOf(commit, list.map(({ id, state }) => id + state).sort());
  const last = lastEntry(held.entries, "ci_observed");
  if (outline(live.headCommit, jobs) !== outline(last?.commit, last?.jobs)) {
    await held.append([{ type: "ci_observed", commit: live.headCommit, state: stateOf(jobs), jobs }]);
  }
  return jobs;
}

/** A job that failed and then passed on one commit is flaky, whoever ran it again. */
async function flagFlaky({ context, forge, live }: Watch): Promise<string[]> {
  const failedOnce = entriesOf(context.held.entries, "ci_observed")
    .flatMap(({ commit, jobs }) => (commit === live.headCommit ? jobs : []))
    .flatMap(({ name, state }) => (state === "failed" ? name : []));
  if (failedOnce.length === 0) return [];
  const flag = `Flaky: ${oneLine([...new Set(failedOnce)].join(", "), 300)} failed, then passed on the same commit.`;
  if (!context.held.run.reason?.includes(flag)) await commentOnce(forge, live.number, `flaky:${live.headCommit}`, flag);
  return [flag];
}

/** Happens once: if a person makes it a draft again, it stays one. */
async function becomeReady(watch: Watch, reason: string): Promise<JournalEvent[]> {
  const { context, forge, live, published } = watch;
  const resting = rest(watch, "ready_for_review", reason);
  if (!published.draft || context.held.run.request.draft) return resting;
  if (live.draft) await forge.repository.markReady(live.number);
  await askOwners(context, forge, live.number, live.headCommit);
  return [{ type: "pull_request_published", pullRequest: { ...published, draft: false } }, ...resting];
}
