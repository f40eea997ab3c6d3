import { keyOf } from "../domain/digest.js";
import { explain, isErrorOfKind } from "../domain/errors.js";
import { RemoteError } from "../domain/remote-error.js";
import type { Campaign, Member } from "../ports/campaigns.js";
import { orderOf } from "./order.js";
import { type CampaignParts, findCampaign, updateCampaign } from "./parts.js";
import { beginRound } from "./rounds.js";
import { readStandings, type Standing } from "./standing.js";
import { nextStep } from "./waves.js";

/** Longer than a random id. This one cannot be drawn again, and a clash would pass another run off as the member's. */
const RUN_ID_LENGTH = 14;

export interface Ticked {
  readonly campaign: Campaign;
  readonly standings: readonly Standing[];
}

/**
 * Does all that the campaign can do now, and gives how it then stands. Any number of processes may tick at once, and
 * any may be killed: a choice is saved, under the campaign's version, before it is acted on.
 */
export async function tick(parts: CampaignParts, id: string, now = Date.now()): Promise<Ticked> {
  for (;;) {
    const campaign = await findCampaign(parts.store, id);
    const standings = await readStandings(parts.store, campaign);
    if (!(await act(parts, { campaign, standings }, now))) return { campaign, standings };
  }
}

/** Whether there was anything to do. */
async function act(parts: CampaignParts, { campaign, standings }: Ticked, now: number): Promise<boolean> {
  const uncreated = standings.filter(({ status, run }) => status === "working" && !run);
  for (const { member } of uncreated) await createRun(parts, campaign, member);
  if (uncreated.length > 0) return true;

  if (campaign.status === "finished" && campaign.nextRoundAt !== undefined && campaign.nextRoundAt <= now) {
    await beginRound(parts, campaign, campaign, await parts.runs.select(campaign));
    return true;
  }
  if (campaign.status !== "running") return false;

  const { change, start } = nextStep(campaign, standings, now);
  const isSame = Object.entries(change).every(([key, value]) => campaign[key as keyof Campaign] === value);
  if (isSame && start.length === 0) return false;
  const retried = new Set(standings.flatMap(({ member }) => (member.wave === undefined ? [] : member.repo)));
  const members = await Promise.all(start.map((member) => withRun(parts, campaign, member, retried.has(member.repo))));
  await parts.store.save({ ...campaign, ...change }, members);
  return true;
}

async function withRun(
  { runs }: CampaignParts,
  campaign: Campaign,
  member: Member,
  isRetried: boolean,
): Promise<Member> {
  const { repo, formerRunId } = member;
  const kept = formerRunId && !isRetried ? await runs.stillStands(formerRunId, orderOf(campaign, member)) : undefined;
  if (kept) return { ...member, runId: formerRunId, kept: true, offsetUsd: -kept.costUsd };
  const runId = keyOf(campaign.id, campaign.startedAt, campaign.round, repo, formerRunId).slice(0, RUN_ID_LENGTH);
  return { ...member, runId, escalation: undefined };
}

async function createRun({ store, runs }: CampaignParts, campaign: Campaign, member: Member): Promise<void> {
  const { runId = "", formerRunId } = member;
  try {
    await runs.start(runId, orderOf(campaign, member), formerRunId);
  } catch (error) {
    if (!(error instanceof RemoteError ? !error.isPassing : isErrorOfKind(error, "config", "usage"))) throw error;
    const refusal = { cause: error instanceof RemoteError ? error.failure : "error", reason: explain(error) };
    await updateCampaign(store, campaign.id, (_, standings) => ({
      members: standings.flatMap((each) => (each.member.runId === runId ? { ...each.member, refusal } : [])),
    }));
  }
}
