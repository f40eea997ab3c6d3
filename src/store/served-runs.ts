import { CI_IS_RERUNNING, WAITING_FOR_CI } from "../domain/follow-events.js";
import type { PullRequest } from "../domain/run.js";
import type { OpenRun } from "../ports/store.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";

export async function selectOpenRuns(database: Database, forge?: { name: string; path: string }): Promise<OpenRun[]> {
  let query = database
    .selectFrom("runs")
    .leftJoin("pull_requests", "pull_requests.run_id", "runs.id")
    .leftJoin("branches", "branches.run_id", "runs.id")
    .leftJoin("outcomes", "outcomes.run_id", "runs.id")
    .select(["runs.id", "status", "final_status", "forge", "tracker", "ticket_id", "pull_request", "commit_id"])
    .where("served", "=", 1)
    .where("kind", "=", "fix")
    .where("outcomes.run_id", "is", null)
    .where((where) => where("status", "!=", "ended").or("final_status", "in", ["needs_human", "blocked"]));
  if (forge) query = query.where("forge", "=", forge.name).where("forge_path", "=", forge.path.toLowerCase());
  return (await query.execute()).map((row) => {
    const pullRequest = row.pull_request === null ? undefined : (parseStored(row.pull_request) as PullRequest);
    return {
      id: row.id,
      status: row.status,
      finalStatus: row.final_status ?? undefined,
      ticket: row.tracker && row.ticket_id ? { tracker: row.tracker, id: row.ticket_id } : undefined,
      pullRequest:
        row.forge && pullRequest?.number !== undefined
          ? {
              forge: row.forge,
              number: pullRequest.number,
              branch: pullRequest.branch,
              base: pullRequest.base,
              commit: row.commit_id ?? undefined,
            }
          : undefined,
    };
  });
}

export async function countOpenPullRequests(database: Database): Promise<Map<string, number>> {
  const rows = await database
    .selectFrom("runs")
    .innerJoin("pull_requests", "pull_requests.run_id", "runs.id")
    .select(({ fn }) => ["repo", fn.countAll<number>().as("count")])
    .where("status", "in", ["active", "waiting", "deferred", "following"])
    .where("served", "=", 1)
    .groupBy("repo")
    .execute();
  return new Map(rows.map(({ repo, count }) => [repo, Number(count)]));
}

/** One that has just been pushed counts too, though its run has not yet looked at CI. */
export async function countBranchesInCi(database: Database): Promise<number> {
  const { count } = await database
    .selectFrom("runs")
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .where("status", "in", ["active", "following"])
    .where("stage", "=", "follow")
    .where((where) =>
      where("status", "=", "active").or("reason", "=", WAITING_FOR_CI).or("reason", "like", `${CI_IS_RERUNNING}%`),
    )
    .executeTakeFirstOrThrow();
  return Number(count);
}
