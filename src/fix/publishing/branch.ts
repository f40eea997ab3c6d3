import { keyOf } from "../../domain/digest.js";
import { claimCampaignBranch } from "../campaign/branch.js";
import type { FixContext } from "../context.js";
import { modelOf } from "../history.js";
import { branchName, placeholdersOf } from "../templates.js";
import { type Claim, claimStableBranch, type RefusedClaim } from "./stable-branch.js";

/** Chooses the run's branch, or says why the ticket's branch cannot be used. */
export async function claimBranch(
  context: FixContext,
  change: { title: string; summary: string },
): Promise<Claim | RefusedClaim> {
  const { run, entries } = context.held;
  if (run.request.campaign) return claimCampaignBranch(context, run.request.campaign);
  const { settings } = await context.base();
  const repository = await context.repository();
  const forge = await context.forge();
  const ticketId = run.request.tracked?.id;
  if (!forge || !ticketId) {
    const name = branchName(settings.delivery.branch, placeholdersOf(run, change, modelOf(entries)));
    return { name: (await repository.branchTip(name)) ? `${name}-${run.id}` : name };
  }

  // Named after the ticket alone, so that any run on any machine finds the ticket's open pull request.
  const stable = placeholdersOf({ ...run, id: keyOf(ticketId).slice(0, 6) }, { title: ticketId, summary: "" }, "");
  const stem = branchName(settings.delivery.branch, stable);
  return claimStableBranch(context, (count) => (count === 1 ? stem : `${stem}-${count}`));
}
