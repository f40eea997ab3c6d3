import type { Settings } from "../../config/settings.js";
import { entriesOf, type JournalEvent, lastEntry } from "../../domain/journal.js";
import type { Proof, Verdict } from "../../domain/proof.js";
import { plural } from "../../domain/text.js";
import { proofFeedback } from "../../proof/feedback.js";
import { approvals, requestApproval } from "../approvals.js";
import { unmetByCampaign } from "../campaign/demands.js";
import { hasPassedPolicy, holdAgainstPolicy } from "../change-policy.js";
import type { FixContext } from "../context.js";
import { handBack } from "../endings.js";
import { unresolvedFiles } from "../follow/conflicts.js";
import { currentRound, hasConversation } from "../history.js";
import { unmetDemand } from "../reproduction.js";

const ASKED_BEFORE: readonly JournalEvent["type"][] = ["round_started", "attempt_restored"];

export const flaggedSubject = (proof: Proof): string => `flagged:${proof.head.tree}`;

/** One step holds the committed change against policy, the next proves it, and the last acts on the verdict. */
export async function prove(context: FixContext, signal: AbortSignal): Promise<JournalEvent[]> {
  const { held } = context;
  const { prover, settings } = await context.base();
  const change = lastEntry(held.entries, "change_committed");
  if (!change) throw new Error("There is no commit to prove.");
  if (!hasPassedPolicy(held.entries, change)) return holdAgainstPolicy(context, change.commit, signal);
  const recorded = lastEntry(held.entries, "proof_recorded");
  const lastEnding = lastEntry(held.entries, "run_ended");
  if (recorded && recorded.seq > Math.max(change.seq, lastEnding?.seq ?? 0)) {
    return (await shortfall(recorded.proof, context, signal)) ?? actOn(recorded.proof, context, settings);
  }
  const proof = await prover.prove({ head: change.commit, signal, onProgress: held.announce });
  return [{ type: "proof_recorded", proof }];
}

/** A change that passes can still fail its ticket, or keep a conflict's markers where no test looks. */
async function shortfall(proof: Proof, context: FixContext, signal: AbortSignal): Promise<JournalEvent[] | undefined> {
  const { held } = context;
  if (proof.verdict === "failed") return undefined;
  const unresolved = await unresolvedFiles(held.entries, await (await context.repository()).tree(proof.head.commit));
  const unmet = unresolved.length > 0 ? undefined : await unmetByCampaign(context, proof, signal);
  const problem =
    unresolved.length > 0
      ? `Conflict markers remain in ${unresolved.join(", ")}.`
      : (unmet?.problem ?? (await unmetDemand(context, proof, signal)));
  if (!problem) return undefined;
  if (
    entriesOf(currentRound(held.entries), "proof_recorded").length < (await context.settings()).budget.proofAttempts
  ) {
    return [
      ...(await context.agent()).reply(`Not published. ${problem}`, "failed"),
      { type: "stage_entered", stage: "work" },
    ];
  }
  if (unmet) return handBack(held, unmet.cause, problem);
  return unresolved.length > 0
    ? handBack(held, "conflict", problem)
    : handBack(held, "not_reproduced", problem, ["Is the reported failure real, and how can it be shown?"]);
}

async function actOn(proof: Proof, context: FixContext, settings: Settings): Promise<JournalEvent[]> {
  const { held } = context;
  const proofs = entriesOf(currentRound(held.entries), "proof_recorded");
  const times = (verdict: Verdict): number => proofs.filter((entry) => entry.proof.verdict === verdict).length;
  const publish: JournalEvent[] = [{ type: "stage_entered", stage: "publish" }];
  const sendBack = async (): Promise<JournalEvent[]> => [
    ...(await context.agent()).reply(proofFeedback(proof), "failed"),
    { type: "stage_entered", stage: "work" },
  ];

  switch (proof.verdict) {
    case "proven":
      return publish;
    case "checked":
      // A campaign's change is often meant to leave behaviour as it is.
      if (held.run.request.campaign && !settings.proof.requireProven) return publish;
      // Before publishing, the agent is asked for a test once.
      if (times("checked") === 1 && !held.entries.some(({ type }) => ASKED_BEFORE.includes(type))) return sendBack();
      if (!settings.proof.requireProven) return publish;
      return handBack(held, "unproven", `${proof.reason} The setting proof.requireProven forbids publishing it.`, [
        "Which test should fail before this change and pass after it?",
      ]);
    case "flagged":
      if (approvals(held.entries).has(flaggedSubject(proof))) return publish;
      // What a codemod did to tests is for a person to judge, not for the agent to undo.
      if (times("flagged") === 1 && hasConversation(held.entries)) return sendBack();
      return [requestApproval(held.run, settings.policy, flaggedSubject(proof), proof.reason)];
    case "failed":
      if (times("failed") < settings.budget.proofAttempts) return sendBack();
      return handBack(held, "proof_failed", `The proof failed ${plural(times("failed"), "time")}. ${proof.reason}`, [
        "Is the behaviour that the failing checks expect still wanted, or should they change with this ticket?",
      ]);
    case "inconclusive":
      if (held.run.request.draft && !settings.proof.requireProven && proof.lost.length + proof.bent.length === 0)
        return publish;
      return handBack(held, "inconclusive", `The proof was inconclusive. ${proof.reason}`, [
        "How should this change be tested?",
      ]);
  }
}
