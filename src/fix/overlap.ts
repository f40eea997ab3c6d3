import { HOUR_MS } from "../domain/durations.js";
import { type JournalEvent, lastEntry } from "../domain/journal.js";
import { workspaceAt } from "../domain/pinned-base.js";
import { oneLine } from "../domain/text.js";
import type { FixContext } from "./context.js";

async function overlapping({ held, parts }: FixContext): Promise<{ id: string; files: string[] } | undefined> {
  const planned = new Set(lastEntry(held.entries, "plan_set")?.plan.files);
  return (await parts.neighboursOf(held.run))
    .map(({ id, files }) => ({ id, files: files.filter((path) => planned.has(path)) }))
    .find(({ files }) => files.length > 0);
}

/** Right after its first plan, a served run steps behind one that is changing the same files. */
export async function deferIfOverlapping(context: FixContext): Promise<JournalEvent[] | undefined> {
  const { run, entries } = context.held;
  if (!run.request.served || lastEntry(entries, "run_deferred") || lastEntry(entries, "branch_pushed"))
    return undefined;
  const justPlanned = (lastEntry(entries, "plan_set")?.seq ?? 0) > (lastEntry(entries, "model_requested")?.seq ?? 0);
  const ahead =
    justPlanned && (await context.settings()).follow.overlapHours > 0 ? await overlapping(context) : undefined;
  if (!ahead) return undefined;
  const reason = `Waiting for run ${ahead.id}, which also changes ${oneLine(ahead.files.join(", "), 200)}.`;
  return [{ type: "run_deferred", behind: ahead.id, reason }];
}

/** Goes on once no run is ahead, from the base as it is by then. */
export async function lookAhead(context: FixContext): Promise<JournalEvent[]> {
  const { run, entries } = context.held;
  const deadline =
    (lastEntry(entries, "run_deferred")?.at ?? 0) + (await context.settings()).follow.overlapHours * HOUR_MS;
  if (Date.now() < deadline && (await overlapping(context))) return [];

  const goOn: JournalEvent = { type: "stage_entered", stage: "work" };
  const workspace = workspaceAt(run, await (await context.repository()).pin(run.request.base));
  const hasEdits = (lastEntry(entries, "checkpoint_saved")?.changes.length ?? 0) > 0;
  if (hasEdits || workspace.baseCommit === lastEntry(entries, "base_pinned")?.workspace.baseCommit) return [goOn];
  const message =
    "The run waited for another change to the same files, and the repository has moved on. Read them again before you edit.";
  return [{ type: "base_pinned", workspace }, ...(await context.agent()).reply(message, "skipped"), goOn];
}
