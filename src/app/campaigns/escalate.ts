import { escalationIssue } from "../../campaign/escalation.js";
import { findCampaign, updateCampaign } from "../../campaign/parts.js";
import { isStuck, readStandings, type Standing } from "../../campaign/standing.js";
import { chosen } from "../../campaign/steering.js";
import { ownersOf } from "../../codebase/owners.js";
import { installationSettings } from "../../config/settings-files.js";
import { keyOf } from "../../domain/digest.js";
import { explain, PullwrightError } from "../../domain/errors.js";
import { inert } from "../../domain/inert.js";
import { type JournalEntry, lastEntry } from "../../domain/journal.js";
import type { Run } from "../../domain/run.js";
import { clipMiddle } from "../../domain/text.js";
import { currentStop } from "../../engine/stops.js";
import type { Campaign, Member } from "../../ports/campaigns.js";
import { composeNotifiers } from "../compose/notifiers.js";
import { withRepository } from "../repositories/with-repository.js";
import { deliver } from "../service/notifications.js";
import type { Services } from "../services.js";

/** Stands for the repository as a whole, where no changed file has an owner. */
const AT_THE_ROOT = "README.md";

/** Hands each repository that waits for a person to its owners, once. One that fails holds no other back. */
export async function escalateCampaign(
  services: Services,
  id: string,
  by: string,
  only: readonly string[],
): Promise<void> {
  const store = services.store.campaigns;
  const campaign = await findCampaign(store, id);
  if (campaign.dryRun) throw new PullwrightError("usage", "A dry run writes to nobody, so it cannot escalate.");
  const waiting = (await readStandings(store, campaign)).filter(
    (each) => each.run && (isStuck(each) || each.status === "needs_approval"),
  );
  const failures: string[] = [];
  for (const standing of chosen(waiting, only, "waits for a person")) {
    const { runId, repo } = standing.member;
    if (standing.member.escalation) continue;
    try {
      const escalation = await escalate(services, campaign, standing, by);
      await updateCampaign(store, id, (_, standings) => ({
        members: standings.flatMap(({ member }) => (member.runId === runId ? { ...member, escalation } : [])),
      }));
    } catch (error) {
      if (!(error instanceof PullwrightError)) throw error;
      failures.push(`  ${repo}: ${explain(error).replaceAll("\n", " ")}`);
    }
  }
  if (failures.length === 0) return;
  const message = ["These could not be escalated:", ...failures.slice(0, 20)].join("\n");
  throw new PullwrightError("remote", message, "The others were. Repeating the command tries only these.");
}

async function escalate(
  services: Services,
  campaign: Campaign,
  standing: Standing,
  by: string,
): Promise<Member["escalation"]> {
  const { store, redactor, operator, host } = services;
  const { runId = "", forge, repo } = standing.member;
  const [run, entries] = [await store.runs.get(runId), await store.journals.read(runId)];
  if (!run) return undefined;
  const owners = await ownersFor(services, run, entries);
  const handBack = currentStop(run, entries)?.handBack;
  const issue = redactor.deep(escalationIssue(campaign, standing, owners, handBack));
  const notifiers = composeNotifiers(installationSettings(operator).service.notifications, host.variables);
  const repository = forge && (await services.connectionsFor({ by, runId }).forge(forge.name)).repository(forge.path);
  if (!repository?.raiseIssue && notifiers.length === 0) {
    const cure = `Set service.notifications${owners.length > 0 ? `, or tell ${owners.join(", ")} yourself` : ""}.`;
    throw new PullwrightError("config", "It has no issues that Pullwright can open.", cure);
  }
  const url = await repository?.raiseIssue?.(issue);
  await deliver(store, notifiers, run, runId, {
    id: keyOf(runId, "escalated"),
    event: standing.status === "needs_approval" ? "approval_needed" : "handed_back",
    runId,
    repository: forge?.path ?? repo,
    title: issue.title,
    reason: inert(`${owners.length > 0 ? `Owners: ${owners.join(", ")}\n` : ""}${clipMiddle(run.reason ?? "", 1500)}`),
    questions: [],
    ticketUrl: url,
  });
  return { owners, url };
}

/** By CODEOWNERS, of the files that the run changed. */
async function ownersFor(services: Services, run: Run, entries: readonly JournalEntry[]): Promise<string[]> {
  const changed = lastEntry(entries, "checkpoint_saved")?.changes.map(({ path }) => path) ?? [];
  return withRepository(services, run.request, async (repository) => {
    const tree = await repository.tree((await repository.pin(run.request.base)).commit);
    const owners = await ownersOf(tree, changed);
    return owners.length > 0 ? owners : ownersOf(tree, [AT_THE_ROOT]);
  });
}
