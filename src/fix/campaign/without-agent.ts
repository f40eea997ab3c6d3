import { type JournalEntry, type JournalEvent, lastEntry } from "../../domain/journal.js";
import { oneLine, plural } from "../../domain/text.js";
import type { HeldRun } from "../../ports/workflow.js";
import { requestApprovalOf } from "../approvals.js";
import { submitChange } from "../commit.js";
import type { FixContext } from "../context.js";
import { handBack } from "../endings.js";
import { isAnswered, sinceAdmission } from "./history.js";
import { describeRates } from "./reruns.js";

/** Submits a codemod's change as the agent would its own: changed manifests pass the same gate, and are locked. */
export async function submitCodemod(context: FixContext, signal: AbortSignal): Promise<JournalEvent[] | undefined> {
  const { run, entries } = context.held;
  const codemod = lastEntry(sinceAdmission(entries), "codemod_ran");
  if (!codemod?.passed || codemod.paths.length === 0 || isAnswered(entries)) return undefined;
  const { decision } = await (await context.toolkit()).gate({ id: "codemod", name: "finish", input: {} }, signal);
  if (decision === "ask") {
    const { policy } = await context.settings();
    return [requestApprovalOf(run, policy, lastEntry(entries, "policy_decided")?.concerns ?? [])];
  }
  const summary = `The campaign's codemod changed ${plural(codemod.paths.length, "file")}.`;
  return submitChange(context, { title: run.ticket.title, summary, risks: [] });
}

/** Ends a run that has come to need the agent, if it is a dry run or its campaign has no instructions. */
export function withholdAgent(held: HeldRun): JournalEvent[] | undefined {
  const { campaign, dryRun } = held.run.request;
  if (!campaign || (!dryRun && (campaign.mayCallAgent || isAnswered(held.entries)))) return undefined;
  const [cause, reason] = held.entries.map(troubleIn).findLast(Boolean) ?? NO_CODEMOD;
  if (campaign.mayCallAgent) return handBack(held, "needs_agent", reason);
  return handBack(held, cause, `${reason}\nThe campaign has no instructions, so no agent was called.`);
}

type Trouble = readonly [cause: string, reason: string];

const NO_CODEMOD: Trouble = ["needs_agent", "No codemod makes this change."];

function troubleIn(entry: JournalEntry): Trouble | undefined {
  switch (entry.type) {
    case "check_ran":
      return entry.passed ? undefined : ["check_failed", `The campaign's check fails. ${entry.output}`];
    case "tests_rerun":
      return ["flaky", describeRates(entry)];
    case "policy_decided": {
      const violations = entry.concerns.flatMap(({ decision, message }) => (decision === "deny" ? message : []));
      return entry.decision === "deny" ? ["policy", oneLine(violations.join(" "), 1000)] : undefined;
    }
    case "proof_recorded":
      return [entry.proof.verdict === "checked" ? "unproven" : "proof_failed", entry.proof.reason];
    case "round_started":
      return [entry.round.cause, "The pull request needs more work."];
    default:
      return undefined;
  }
}
