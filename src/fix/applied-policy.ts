import type { PolicySettings } from "../config/policy-settings.js";
import { keyOf } from "../domain/digest.js";
import { lastEntry } from "../domain/journal.js";
import { summarisePolicy } from "../policy/summary.js";
import type { HeldRun } from "../ports/workflow.js";

/** Writes the policy into the journal, unless it is the one that the run already works under. */
export async function recordPolicy(held: HeldRun, policy: PolicySettings): Promise<void> {
  const summary = summarisePolicy(policy, held.run.ticket);
  if (keyOf(summary) === keyOf(lastEntry(held.entries, "policy_applied")?.summary)) return;
  await held.append([{ type: "policy_applied", summary }]);
}
