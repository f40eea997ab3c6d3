import type { AgentStep } from "../../agent/agent.js";
import { type JournalEvent, lastEntry } from "../../domain/journal.js";
import { requestApprovalOf } from "../approvals.js";
import { withholdAgent } from "../campaign/without-agent.js";
import { submitChange } from "../commit.js";
import type { FixContext } from "../context.js";
import { block, handBack } from "../endings.js";
import { deferIfOverlapping } from "../overlap.js";
import { chooseWorkingSet } from "../working-set.js";

type Stop = Extract<AgentStep, { kind: "stopped" }>;

/** Failures of the provider or the account, which say nothing about the ticket, with their cures. */
const OUTSIDE_CAUSES: Partial<Record<Stop["cause"], string>> = {
  rate_limited: "Wait, or add a fallback to models.strong.",
  unavailable: "Check the provider and its address, or add a fallback to models.strong.",
  unauthorized: "Check the provider's key.",
  spend_limit: "Raise that limit with the provider.",
  rejected: "Check the model's name and settings.",
  // Its reason has the cure.
  cannot_run: "",
};

export async function work(context: FixContext, signal: AbortSignal): Promise<JournalEvent[]> {
  const { held } = context;
  const { policy } = (await context.base()).settings;
  await context.recordPolicy();
  const withheld = withholdAgent(held);
  if (withheld) return withheld;
  const deferral = await deferIfOverlapping(context);
  if (deferral) return deferral;
  await chooseWorkingSet(context, signal);
  await (await context.outsideTools()).choose(signal);
  const step = await (await context.agent()).step(signal);
  switch (step.kind) {
    case "continue":
      return [];
    case "needs_approval":
      return [requestApprovalOf(held.run, policy, lastEntry(held.entries, "policy_decided")?.concerns ?? [])];
    case "stopped":
      signal.throwIfAborted();
      return step.cause in OUTSIDE_CAUSES
        ? block(held, step.cause, `${step.reason}\n${OUTSIDE_CAUSES[step.cause]}`.trim())
        : handBack(held, step.cause, step.reason, step.questions);
    case "finished":
      return submitChange(context, step);
  }
}
