import { currentAttempt } from "../domain/attempts.js";
import { type EntryOf, entriesOf, type JournalEntry, type JournalEvent, lastEntry } from "../domain/journal.js";
import { pinnedBase } from "../domain/pinned-base.js";
import { plural } from "../domain/text.js";
import { checkpointedChanges } from "./checkpoints.js";
import { commitTree } from "./commit.js";
import type { FixContext } from "./context.js";

/** Where a fresh start may do better. An agent's own decision to hand back is an answer, and stands. */
const WORTH_ANOTHER = ["stuck", "proof_failed", "unproven", "not_reproduced", "policy"];
const RESTORED = "The files already hold a change for this ticket, which git_diff shows.";

/**
 * `events`, unless they would end an attempt unproven while `budget.attempts` allows another.
 * When the last one ends with nothing to publish, an earlier change that broke nothing is taken up again.
 */
export async function orAnotherAttempt(
  context: FixContext,
  events: readonly JournalEvent[],
): Promise<readonly JournalEvent[]> {
  const { run, entries } = context.held;
  // A fresh start would drop the codemod's work, and "checked" is all that most campaigns can be.
  if (run.request.campaign) return events;
  const ending = endingIn(events, entries);
  if (!ending || (run.stage !== "work" && run.stage !== "prove")) return events;
  if (lastEntry(entries, "push_intended") || lastEntry(entries, "attempt_restored")) return events;
  const starts = entriesOf(entries, "attempt_started");
  const attempt = starts.length + 1;
  const others = events.filter(({ type }) => type !== "run_ended" && type !== "stage_entered");
  const { reason, cause, publishable } = ending;
  if (attempt < (await context.settings()).budget.attempts && (publishable || WORTH_ANOTHER.includes(cause))) {
    return [
      ...others,
      { type: "attempt_started", attempt: attempt + 1, reason, publishable },
      { type: "checkpoint_saved", changes: [] },
      { type: "stage_entered", stage: "work" },
    ];
  }
  if (publishable || attempt === 1) return events;
  const kept = starts.find((start) => start.publishable);
  if (kept) return [...others, ...(await restore(context, kept))];
  const preface = `None of ${plural(attempt, "attempt")} was proven. The last: `;
  return events.map((event) => (event.type === "run_ended" ? { ...event, reason: preface + event.reason } : event));
}

function endingIn(events: readonly JournalEvent[], entries: readonly JournalEntry[]) {
  const last = events.at(-1);
  if (last?.type === "run_ended" && last.finalStatus === "needs_human") {
    return { publishable: false, cause: last.handBack?.cause ?? "", reason: last.reason };
  }
  if (last?.type !== "stage_entered" || last.stage !== "publish") return undefined;
  const proof = lastEntry(currentAttempt(entries), "proof_recorded")?.proof;
  return proof?.verdict === "checked" ? { publishable: true, cause: "unproven", reason: proof.reason } : undefined;
}

/** The change of the attempt before `next` is committed and proven anew, like any other. */
async function restore(context: FixContext, next: EntryOf<"attempt_started">): Promise<JournalEvent[]> {
  const { entries } = context.held;
  const then = entries.slice(0, next.seq - 1);
  const [plan, files] = [lastEntry(then, "plan_set")?.plan, lastEntry(then, "checkpoint_saved")?.changes];
  const change = lastEntry(then, "change_committed");
  if (!plan || !files || !change) throw new Error("An attempt that passed has no change.");
  const changes = await checkpointedChanges(then, context.parts.blobs);
  const tree = await (await context.repository()).writeTree(pinnedBase(entries).baseCommit, changes);
  const { title, summary, risks, diff } = change;
  return [
    { type: "attempt_restored", attempt: next.attempt - 1 },
    { type: "agent_answered", text: RESTORED },
    { type: "plan_set", plan },
    { type: "checkpoint_saved", changes: files },
    { type: "change_committed", commit: await commitTree(context, tree, change), diff, title, summary, risks },
    { type: "stage_entered", stage: "prove" },
  ];
}
