import { ownersOf } from "../../codebase/owners.js";
import { keyOf } from "../../domain/digest.js";
import { inert } from "../../domain/inert.js";
import type { Proof } from "../../domain/proof.js";
import type { PullRequest } from "../../domain/run.js";
import { oneLine } from "../../domain/text.js";
import { campaignMarker } from "../campaign/branch.js";
import type { FixContext } from "../context.js";
import type { ForgeLink } from "../forge-link.js";
import { keepWholeText, shortened } from "./long-description.js";

/** Finds the branch's pull request or opens it, then labels it and sets the proof's status. Safe to repeat. */
export async function publishOnForge(
  context: FixContext,
  forge: ForgeLink,
  wanted: PullRequest,
  { commit, proof, digest }: { readonly commit: string; readonly proof: Proof; readonly digest: string },
): Promise<PullRequest> {
  const { id, request } = context.held.run;
  const { repository, ticketLine } = forge;
  const { branch, base } = wanted;
  const text = {
    title: inert(wanted.title),
    // The link comes first, where no forge's limit on length can cut it off.
    body: [ticketLine, inert(wanted.body)].filter(Boolean).join("\n\n"),
    marker: request.campaign
      ? campaignMarker(request.campaign)
      : `ticket:${keyOf(request.tracked?.id ?? id).slice(0, 16)}`,
  };
  const fitting = repository.holdsWhole?.(text) === false ? shortened(forge, text, inert(digest)) : text;
  // One that a person closed before its opening was recorded is still this run's one pull request.
  const found = (await repository.findPullRequests(branch)).find(
    ({ state, headCommit }) => state === "open" || headCommit === commit,
  );
  const draft = request.served === true || request.draft === true;
  const pullRequest = found ?? (await repository.createPullRequest({ ...fitting, branch, base, draft }));
  const { number, url } = pullRequest;
  if (found?.state === "open") await repository.updatePullRequest(number, fitting);
  if (repository.holdsWhole) await keepWholeText(forge, number, text.body, fitting !== text);

  await repository.addLabel(number, (await context.settings()).delivery.label);
  await repository.setProofStatus(commit, {
    state: proof.verdict === "inconclusive" ? "failure" : "success",
    description: oneLine(`${proof.verdict}: ${proof.reason}`, 140),
  });
  if (!draft) await askOwners(context, forge, number, commit);
  // Where the forge has no drafts, it still counts as one here until CI has passed.
  return { ...wanted, title: text.title, body: text.body, draft: wanted.draft ?? draft, number, url };
}

export async function askOwners(
  context: FixContext,
  { repository }: ForgeLink,
  number: number,
  commit: string,
): Promise<void> {
  const { tree, baseCommit } = await context.base();
  const files = await (await context.repository()).diffEntries(baseCommit, commit);
  const owners = await ownersOf(
    tree,
    files.flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : path)),
  );
  if (owners.length > 0) await repository.requestReviewers(number, owners);
}
