import { type EntryOf, entriesOf, type JournalEvent, lastEntry } from "../../domain/journal.js";
import type { Proof } from "../../domain/proof.js";
import type { PullRequest } from "../../domain/run.js";
import { approvals } from "../approvals.js";
import { campaignEvidence, passedReruns } from "../campaign/demands.js";
import { hasPassedPolicy, policyRisks } from "../change-policy.js";
import type { FixContext } from "../context.js";
import { describeChange, digestOf } from "../description.js";
import { block, handBack } from "../endings.js";
import { endingOf } from "../follow/outcome.js";
import { modelOf } from "../history.js";
import { claimBranch } from "../publishing/branch.js";
import { commitToPush } from "../publishing/forge-signing.js";
import { publishOnForge } from "../publishing/pull-request.js";
import { pullRequestTemplate } from "../publishing/template.js";
import { placeholdersOf } from "../templates.js";
import { flaggedSubject } from "./prove.js";

type Change = EntryOf<"change_committed">;

/** Three steps, each safe to repeat: name the branch, push the proven tree, publish the pull request. */
export async function publish(context: FixContext): Promise<JournalEvent[]> {
  const { entries } = context.held;
  const change = lastEntry(entries, "change_committed");
  const proof = lastEntry(entries, "proof_recorded")?.proof;
  if (!change || proof?.head.commit !== change.commit) throw new Error("Only a commit with a proof is published.");
  if (!hasPassedPolicy(entries, change)) return [{ type: "stage_entered", stage: "prove" }];
  if (context.held.run.request.dryRun) {
    const reason = `${proof.reason} This is a dry run, so nothing was published.`;
    return [{ type: "run_ended", finalStatus: "ready_for_review", reason }];
  }

  const since = entries.slice(change.seq);
  const intent = lastEntry(since, "push_intended");
  if (!intent) return intendPush(context, change, proof);
  return lastEntry(since, "branch_pushed") ? open(context, intent, proof) : push(context, intent);
}

async function intendPush(context: FixContext, change: Change, proof: Proof): Promise<JournalEvent[]> {
  const name = lastEntry(context.held.entries, "branch_pushed")?.branch.name;
  const claim = name ? { name } : await claimBranch(context, change);
  if ("refused" in claim)
    return handBack(
      context.held,
      claim.cause,
      claim.refused,
      claim.cause === "taken_over" ? ["Should that pull request be closed first?"] : [],
    );
  return [
    {
      type: "push_intended",
      branch: { name: claim.name, commit: await commitToPush(context, proof) },
      replaces: claim.replaces,
    },
  ];
}

/** A local branch that a person has deleted is made again. One that a person has moved is left alone. */
async function push(context: FixContext, { branch, replaces }: EntryOf<"push_intended">): Promise<JournalEvent[]> {
  const { entries } = context.held;
  const number = lastEntry(entries, "pull_request_published")?.pullRequest.number;
  const live = number === undefined ? undefined : await (await context.forge())?.repository.pullRequest(number);
  if (live && live.state !== "open") return endingOf(entries, live);

  const repository = await context.repository();
  const last = lastEntry(entries, "branch_pushed")?.branch.commit ?? replaces;
  const expected = last && (await repository.branchTip(branch.name)) ? last : undefined;
  const outcome = await repository.push({ branch: branch.name, commit: branch.commit, expected });
  if (outcome.ok) return [{ type: "branch_pushed", branch }];
  return block(context.held, `push_${outcome.cause}`, `The push to ${branch.name} failed: ${outcome.reason}`);
}

async function open(context: FixContext, { branch }: EntryOf<"push_intended">, proof: Proof): Promise<JournalEvent[]> {
  const { run } = context.held;
  const forge = await context.forge();
  // A commit that the forge signed has the proven tree, and is the only one that a reviewer can fetch.
  const shown = { ...proof, head: { ...proof.head, commit: branch.commit } };
  const { digest, ...wanted } = await wording(context, branch.name, shown);
  const pullRequest = forge
    ? await publishOnForge(context, forge, wanted, { commit: branch.commit, proof, digest })
    : await context.parts.publisher.publish(run.id, wanted);
  return [
    ...(await context.agent()).reply(`The proof's verdict is ${proof.verdict}. The change is published.`, "success"),
    { type: "pull_request_published", pullRequest },
    forge && run.request.served
      ? { type: "stage_entered", stage: "follow" }
      : { type: "run_ended", finalStatus: "ready_for_review", reason: proof.reason },
  ];
}

/** The first pushed change gives the title, cause and summary. Later ones are listed, and the evidence is the latest. */
async function wording(context: FixContext, branch: string, proof: Proof): Promise<PullRequest & { digest: string }> {
  const { run, entries } = context.held;
  const { baseRef, baseCommit, tree } = await context.base();
  const pushes = entriesOf(entries, "branch_pushed").filter(
    ({ branch }, index, all) => branch.commit !== all[index - 1]?.branch.commit,
  );
  const changes = pushes.flatMap(({ seq }) => lastEntry(entries.slice(0, seq), "change_committed") ?? []);
  const [first, ...revisions] = changes;
  if (!first) throw new Error("Nothing has been pushed.");
  const facts = {
    run,
    change: { summary: first.summary, risks: [...new Set(changes.flatMap(({ risks }) => risks))] },
    revisions: revisions.map(({ title }) => title),
    proof,
    cause: lastEntry(entries.slice(0, first.seq), "plan_set")?.plan.summary,
    files: await (await context.repository()).diffEntries(baseCommit, proof.head.commit),
    model: modelOf(entries),
    approvedBy: approvals(entries).get(flaggedSubject(proof)),
    policyRisks: policyRisks(entries),
    moreEvidence: campaignEvidence(entries, proof.head.tree),
    shownByReruns: passedReruns(entries, proof.head.tree),
    template: run.request.forge && (await pullRequestTemplate(tree)),
  };
  const draft = lastEntry(entries, "pull_request_published")?.pullRequest.draft ?? run.request.draft;
  const { title } = placeholdersOf(run, run.request.campaign ? { ...first, title: run.ticket.title } : first, "");
  return { title, body: describeChange(facts), digest: digestOf(facts), branch, base: baseRef, draft };
}
