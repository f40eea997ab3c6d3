import { keyOf } from "../domain/digest.js";
import type { EntryOf } from "../domain/journal.js";
import type { Remark } from "../domain/posted-finding.js";
import type { PullRequest, RunRequest } from "../domain/run.js";
import { addJobs } from "./agenda.js";
import { inLockOrder } from "./chunks.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";

export const placeOf = ({ name, path }: Remark["forge"]) => ({ forge: name, forge_path: path.toLowerCase() });

export async function addRemarks(database: Database, remarks: readonly Remark[]): Promise<void> {
  for (const remark of inLockOrder(remarks, ({ id }) => id)) {
    const { id, forge, at } = remark;
    const { numInsertedOrUpdatedRows } = await database
      .insertInto("remarks")
      .values({ id, ...placeOf(forge), at, spent: 0, remark: JSON.stringify(remark) })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    if (numInsertedOrUpdatedRows) await addJobs(database, [{ kind: "lessons", lane: forge.name, key: forge.path }]);
  }
}

/** What reviewers ask of the agent on its own pull request is feedback too. */
export async function addRemarksOfRound(database: Database, runId: string, { round, at }: EntryOf<"round_started">) {
  if (round.cause !== "review") return;
  const row = await database
    .selectFrom("runs")
    .innerJoin("pull_requests", "pull_requests.run_id", "runs.id")
    .select(["request", "pull_request"])
    .where("id", "=", runId)
    .executeTakeFirst();
  const forge = row && (parseStored(row.request) as RunRequest).forge;
  const pullRequest = row && (parseStored(row.pull_request) as PullRequest).number;
  if (!forge || pullRequest === undefined) return;
  const remarks = round.requests.map(({ threadId, commentId, by, place, text }) => ({
    id: keyOf(placeOf(forge), pullRequest, threadId, commentId),
    forge,
    pullRequest,
    by,
    text: `On the agent's change${place ? ` to ${place}` : ""}: ${text}`,
    at,
  }));
  await addRemarks(database, remarks);
}
