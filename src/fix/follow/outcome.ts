import { DAY_MS } from "../../domain/durations.js";
import { entriesOf, type JournalEntry, type JournalEvent, lastEntry } from "../../domain/journal.js";
import type { Outcome } from "../../domain/run.js";
import type { ForgePullRequest } from "../../ports/forge.js";
import type { FixContext } from "../context.js";
import { roundsOf } from "./rounds.js";

const REVERT_WINDOW_MS = 30 * DAY_MS;

/** Records how a pull request ended, and who decided it. */
export function endingOf(entries: readonly JournalEntry[], live: ForgePullRequest): JournalEvent[] {
  const at = live.ending?.at ?? Date.now();
  const by = live.ending?.by?.name;
  const readyAt = entriesOf(entries, "pull_request_published").find(({ pullRequest }) => !pullRequest.draft)?.at;
  const outcome: Outcome = {
    state: live.state === "merged" ? "merged" : "closed",
    by,
    at,
    commit: live.ending?.commit,
    editedByPerson: !entriesOf(entries, "push_intended").some(({ branch }) => branch.commit === live.headCommit),
    revisionRounds: roundsOf(entries, "review").length,
    reviewMs: Math.max(0, at - (readyAt ?? live.createdAt)),
  };
  const who = by ? ` by ${by}` : "";
  return [
    { type: "outcome_recorded", outcome },
    outcome.state === "merged"
      ? { type: "run_ended", finalStatus: "ready_for_review", reason: `Merged${who}.` }
      : { type: "run_ended", finalStatus: "abandoned", reason: `Closed${who} without merging.` },
  ];
}

/** The outcome of a merged pull request, for as long as a revert would still count against it. */
export function watchedForRevert(entries: readonly JournalEntry[]): Outcome | undefined {
  const outcome = lastEntry(entries, "outcome_recorded")?.outcome;
  return outcome?.state === "merged" && !outcome.reverted && Date.now() < outcome.at + REVERT_WINDOW_MS
    ? outcome
    : undefined;
}

/** Knows a revert by the messages that git and the forges write for one. */
export async function lookForRevert(context: FixContext, outcome: Outcome): Promise<JournalEvent[]> {
  const { entries } = context.held;
  const published = lastEntry(entries, "pull_request_published")?.pullRequest;
  const since = lastEntry(entries, "base_pinned")?.workspace.baseCommit;
  if (!published || !since) return [];
  const repository = await context.repository();
  const commits = await repository.log(since, (await repository.pin(published.base)).commit, { everyParent: true });
  const ours = [outcome.commit, ...entriesOf(entries, "branch_pushed").map(({ branch }) => branch.commit)];
  const byNumber = new RegExp(`^(?:Reverts \\S*#|This reverts merge request !)${published.number}\\b`, "m");
  const revert = commits.findLast(
    ({ message }) =>
      byNumber.test(message) ||
      message.replace(/^Merged PR \d+: /, "").startsWith(`Revert "${published.title}`) ||
      [...message.matchAll(/\breverts commit ([0-9a-f]{7,64})/g)].some(([, id = ""]) =>
        ours.some((commit) => commit?.startsWith(id)),
      ),
  );
  if (!revert) return [];
  const reverted = { commit: revert.id, by: revert.author.name, at: revert.at };
  return [
    { type: "outcome_recorded", outcome: { ...outcome, reverted } },
    {
      type: "run_ended",
      finalStatus: "ready_for_review",
      reason: `${context.held.run.reason} Reverted by ${reverted.by} in ${revert.id.slice(0, 12)}.`,
    },
  ];
}
