import type { AgentStep } from "../../agent/agent.js";
import { type JournalEvent, lastEntry } from "../../domain/journal.js";
import { requestApprovalOf } from "../approvals.js";
import { commitChange } from "../commit.js";
import type { FixContext } from "../context.js";
import { block, handBack } from "../endings.js";
import { deferIfOverlapping } from "../overlap.js";
import { chooseWorkingSet } from "../working-set.js";

type Stop = Extract<AgentStep, { kind: "stopped" }>;

/** Failures of the provider or the account, which say nothing about the ticket. */
const OUTSIDE_CAUSES: readonly Stop["cause"][] = [
  "rate_limited",
  "unavailable",
  "unauthorized",
  "spend_limit",
  "rejected",
];

export async function work(context: FixContext, signal: AbortSignal): Promise<JournalEvent[]> {
  const { held } = context;
  const { policy } = (await context.base()).settings;
  await context.recordPolicy();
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
      return OUTSIDE_CAUSES.includes(step.cause)
        ? block(held, step.cause, step.reason)
        : handBack(held, step.cause, step.reason, step.questions);
    case "finished": {
      const { title, summary, risks } = step;
      const commit = await commitChange(context, step);
      const { baseCommit } = await context.base();
      const diff = await context.parts.blobs.put(
        Buffer.from(await (await context.repository()).diffText(baseCommit, commit)),
      );
      return [
        { type: "change_committed", commit, diff, title, summary, risks },
        { type: "stage_entered", stage: "prove" },
      ];
    }
  }
}
