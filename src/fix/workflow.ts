import { nextSignal } from "../agent/between-steps.js";
import { beginsAttempt } from "../domain/attempts.js";
import { nextBatchLook } from "../domain/batch.js";
import { DAY_MS, MINUTE_MS } from "../domain/durations.js";
import { explain, isErrorOfKind, type PullwrightError } from "../domain/errors.js";
import { budgetGivenIn } from "../domain/given-budget.js";
import { type JournalEvent, lastEntry } from "../domain/journal.js";
import { RemoteError } from "../domain/remote-error.js";
import type { FixStage } from "../domain/run.js";
import type { Advance, Workflow } from "../ports/workflow.js";
import { orAnotherAttempt } from "./attempts.js";
import { createFixContext, type FixContext, type FixParts } from "./context.js";
import { block } from "./endings.js";
import { lookForRevert, watchedForRevert } from "./follow/outcome.js";
import { isFollowed } from "./history.js";
import { lookAhead } from "./overlap.js";
import { receive } from "./signals.js";
import { admit } from "./stages/admit.js";
import { follow } from "./stages/follow.js";
import { prepare } from "./stages/prepare.js";
import { prove } from "./stages/prove.js";
import { publish } from "./stages/publish.js";
import { work } from "./stages/work.js";
import { withStoredCommits } from "./stored-commits.js";

/** Does one step of a stage, and gives the events that record it. They are stored together. */
type StageStep = (context: FixContext, signal: AbortSignal) => Promise<readonly JournalEvent[]>;

const STAGES: Readonly<Record<FixStage, StageStep>> = { admit, prepare, work, prove, publish, follow };

export function createFixWorkflow(parts: FixParts): Workflow {
  return (held) => {
    let context = createFixContext(parts, held);
    return {
      async advance(signal): Promise<Advance> {
        const wasActive = held.run.status === "active";
        const item = await nextSignal(held);
        const events = item ? await receive(context, item) : await step(context, signal);
        await context.recordNotices();
        await held.append(isFollowed(held) ? stillFollowing(events) : events);
        if (events.some(outdatesContext)) {
          await context.close();
          context = createFixContext(parts, held);
        }
        const until = held.run.status === "active" && !item ? nextBatchLook(held.entries) : undefined;
        if (until) return { kind: "wait", until };
        const hasMore = held.run.status === "active" || (await held.pendingSignals()).length > 0;
        // A round that has just stopped is reported to its reviewers by the next look.
        const mustLook = (wasActive || item !== undefined) && isFollowed(held) && held.run.stage !== "follow";
        return hasMore || mustLook ? { kind: "continue" } : nextLook(context);
      },
      close: () => context.close(),
    };
  };
}

/** The base, the files or the budget are others now, which outdates whatever was opened from them. */
const outdatesContext = (event: JournalEvent): boolean =>
  event.type === "base_pinned" ||
  event.type === "round_started" ||
  beginsAttempt(event) ||
  budgetGivenIn(event) !== undefined;

async function step(context: FixContext, signal: AbortSignal): Promise<readonly JournalEvent[]> {
  const { held } = context;
  const { status, stage } = held.run;
  // A first build of the index takes a while, which a cancellation must not wait for.
  signal.addEventListener("abort", context.stopIndexing);
  try {
    const events = await (status === "active" ? STAGES[stage as FixStage] : look)(context, signal);
    return await withStoredCommits(await orAnotherAttempt(context, events), context.repository, context.parts.blobs);
  } catch (error) {
    if (signal.aborted || !isErrorOfKind(error, "environment", "git", "sandbox", "workspace", "remote")) throw error;
    if (status === "active") return block(held, causeOf(error), explain(error));
    held.announce(`Could not look, and will try again: ${error.message}`);
    return [];
  } finally {
    signal.removeEventListener("abort", context.stopIndexing);
  }
}

/** What a run that is at rest keeps an eye on. */
const look: StageStep = async (context, signal) => {
  const { held } = context;
  if (held.run.status === "deferred") return lookAhead(context);
  if (isFollowed(held)) return follow(context, signal);
  const merged = watchedForRevert(held.entries);
  return merged ? lookForRevert(context, merged) : [];
};

async function nextLook(context: FixContext): Promise<Advance> {
  const { held } = context;
  if (held.run.status === "deferred" || isFollowed(held)) {
    const { lookSeconds } = (await context.settings()).follow;
    const isBrief =
      held.run.status === "deferred" || lastEntry(held.entries, "pull_request_published")?.pullRequest.draft;
    return { kind: "wait", until: Date.now() + Math.min(lookSeconds * 1000, isBrief ? MINUTE_MS : DAY_MS) };
  }
  if (watchedForRevert(held.entries)) return { kind: "wait", until: Date.now() + DAY_MS };
  return { kind: held.run.status === "ended" ? "done" : "wait" };
}

/** While a pull request is open only its ending, or a cancellation, ends the run. */
function stillFollowing(events: readonly JournalEvent[]): readonly JournalEvent[] {
  if (events.some(({ type }) => type === "outcome_recorded")) return events;
  return events.map((event) =>
    event.type === "run_ended" && event.finalStatus !== "abandoned" ? { ...event, type: "run_following" } : event,
  );
}

/** `forge_unavailable` tells the service that waiting may be the cure. */
function causeOf(error: PullwrightError): string {
  return error instanceof RemoteError && error.isPassing ? "forge_unavailable" : error.kind;
}
