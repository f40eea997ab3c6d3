import type { DiffEntry } from "../domain/change.js";
import { entriesOf, type JournalEntry, type JournalEvent, lastEntry } from "../domain/journal.js";
import type { Concern } from "../domain/policy.js";
import { plural } from "../domain/text.js";
import { pathsOf } from "../policy/changes/change.js";
import { decisionOn, risk, settle } from "../policy/changes/concerns.js";
import { isLockfile } from "../policy/changes/dependencies/lockfiles.js";
import { inspectChange } from "../policy/changes/inspect.js";
import { acceptedRisks, requestApprovalOf } from "./approvals.js";
import type { FixContext } from "./context.js";
import { handBack } from "./endings.js";
import { currentRound } from "./history.js";

const SHOWN_VIOLATIONS = 20;

/** Whether policy let this very commit through, since it was last submitted. */
export function hasPassedPolicy(entries: readonly JournalEntry[], change: { commit: string; seq: number }): boolean {
  const decided = entriesOf(entries, "policy_decided").findLast(({ about }) => about === change.commit);
  return decided?.decision === "allow" && decided.seq > change.seq;
}

/** Holds the committed change against policy, before anything of it is installed or proven. */
export async function holdAgainstPolicy(
  context: FixContext,
  commit: string,
  signal: AbortSignal,
): Promise<JournalEvent[]> {
  const { held } = context;
  const { baseCommit, settings, project } = await context.base();
  const repository = await context.repository();
  const accepted = acceptedRisks(held.entries);
  const concerns = await inspectChange({
    repository,
    base: baseCommit,
    head: commit,
    policy: settings.policy,
    ticket: held.run.ticket,
    project,
    accepted,
    signal,
  });
  if (settings.policy.approveEveryPlan) {
    concerns.push(...settle(unplanned(held.entries, await repository.diffEntries(baseCommit, commit)), accepted));
  }
  const decision = decisionOn(concerns);
  const decided: JournalEvent = { type: "policy_decided", about: commit, decision, concerns };
  if (decision === "allow") return [decided];
  if (decision === "ask") return [decided, requestApprovalOf(held.run, settings.policy, concerns)];

  const violations = listViolations(concerns);
  const times = refusalsInARow(held.entries) + 1;
  if (times >= settings.budget.proofAttempts) {
    const reason = `Policy refused the change ${plural(times, "time")}.\n${violations}`;
    return [
      decided,
      ...handBack(held, "policy", reason, [
        "Can the ticket be resolved within policy, or should a person make this change?",
      ]),
    ];
  }
  const feedback = `Not submitted: policy refuses this change.\n${violations}\nMend that and call finish again. To restore a file, run \`git show HEAD:PATH > PATH\`.`;
  return [decided, ...(await context.agent()).reply(feedback, "blocked"), { type: "stage_entered", stage: "work" }];
}

/** A plan limits only the number of files, but whoever approved it saw their names. */
function unplanned(entries: readonly JournalEntry[], files: readonly DiffEntry[]): Concern[] {
  const planned = new Set(entriesOf(entries, "plan_set").flatMap(({ plan }) => plan.files));
  return files
    .flatMap(pathsOf)
    .filter((path) => !planned.has(path) && !isLockfile(path))
    .map((path) => risk("plan", path, `${path} changes, and no approved plan names it.`, path));
}

function listViolations(concerns: readonly Concern[]): string {
  const lines = concerns.flatMap(({ decision, message }) => (decision === "deny" ? `- ${message}` : []));
  const more = lines.length - SHOWN_VIOLATIONS;
  return [...lines.slice(0, SHOWN_VIOLATIONS), ...(more > 0 ? [`- and ${more} more`] : [])].join("\n");
}

/** A person's answer or retry gives the agent a new allowance. */
function refusalsInARow(entries: readonly JournalEntry[]): number {
  const commits = new Set(entriesOf(entries, "change_committed").map(({ commit }) => commit));
  const since = lastEntry(entries, "run_ended")?.seq ?? 0;
  return entriesOf(currentRound(entries), "policy_decided").filter(
    ({ about, decision, seq }) => decision === "deny" && commits.has(about) && seq > since,
  ).length;
}

/** The risks that policy names in the last submitted change, and in any call that waits for approval. */
export function policyRisks(entries: readonly JournalEntry[]): string[] {
  const decisions = entriesOf(entries, "policy_decided");
  const commit = lastEntry(entries, "change_committed")?.commit;
  const last = decisions.at(-1);
  const current = [decisions.findLast(({ about }) => about === commit), last?.decision === "ask" ? last : undefined];
  const risks = current
    .flatMap((decided) => decided?.concerns ?? [])
    .filter(({ decision, rule }) => decision !== "deny" && rule !== "command" && rule !== "plan");
  return [
    ...new Set(
      risks.map(({ message, approvedBy }) => (approvedBy ? `${message} Approved by ${approvedBy}.` : message)),
    ),
  ];
}
