import { DAY_MS, MINUTE_MS } from "../../domain/durations.js";
import { isErrorOfKind } from "../../domain/errors.js";
import { type JournalEntry, lastEntry } from "../../domain/journal.js";
import { RemoteError } from "../../domain/remote-error.js";
import type { TrialResult } from "../../domain/rollout.js";
import type { Run } from "../../domain/run.js";
import { likenessTo, passesTheirTests, personsTree } from "../../evaluation/rollout/shadow.js";
import { checkpointedChanges } from "../../fix/checkpoints.js";
import { groundAt } from "../evaluation/ground.js";
import { withRepository } from "../repositories/with-repository.js";
import { openNote } from "../service/notes.js";
import type { Services } from "../services.js";
import { findPersonsFix } from "./persons-fix.js";

const MOST_WAIT_MS = 90 * DAY_MS;
/** A ticket is often closed a little before its fix is merged. */
const MERGE_AFTER_CLOSING_MS = 3 * DAY_MS;
const GRADING_MS = 30 * MINUTE_MS;

/** Adds the comparison with the person's fix. Undefined while that fix may still come. */
export async function withPersonsFix(
  services: Services,
  run: Run,
  entries: readonly JournalEntry[],
  result: TrialResult,
): Promise<TrialResult | undefined> {
  const { watched } = run.request.rollout ?? {};
  const base = lastEntry(entries, "base_pinned")?.workspace.baseCommit;
  if (!watched || !base || result.outcome === "void" || Date.now() - run.createdAt > MOST_WAIT_MS) return result;
  const ticket = await (await services.connections.tracker(watched.tracker))
    .read(watched.id)
    .catch((error: unknown) => {
      if (!(error instanceof RemoteError) || error.failure !== "not_found") throw error;
    });
  if (!ticket) return result;
  const note = await openNote(services.store, "shadow", run.id);
  await note.update({ closedAt: ticket.open ? undefined : (note.value.closedAt ?? Date.now()) });
  const { closedAt } = note.value;
  if (closedAt === undefined) return undefined;

  return withRepository(services, run.request, async (repository) => {
    const commits = await findPersonsFix(services, run.request, watched, { repository, base });
    if (commits.length === 0) return Date.now() - closedAt > MERGE_AFTER_CLOSING_MS ? result : undefined;
    const theirs = await personsTree({ repository, base }, commits);
    const changes = await checkpointedChanges(entries, services.store.blobs);
    // Work that was stopped may hold a dependency that nobody approved, so it is never run.
    const delivered = result.outcome === "succeeded" ? changes : [];
    const signal = AbortSignal.timeout(GRADING_MS);
    const passes = await groundAt(services, repository, base, { signal, onProgress() {}, onWarning() {} })
      .then((ground) => passesTheirTests(ground, theirs, delivered))
      .catch((error: unknown) => {
        if (!signal.aborted && !isErrorOfKind(error, "environment", "sandbox", "config")) throw error;
        return undefined;
      });
    const likeness = await likenessTo({ repository, base }, theirs, changes);
    return { ...result, person: { commits: commits.map(({ id }) => id), ...likeness, passesTheirTests: passes } };
  });
}
