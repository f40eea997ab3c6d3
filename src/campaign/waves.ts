import { nextTime } from "../config/campaign-file.js";
import type { MemberStatus } from "../domain/campaign.js";
import { plural } from "../domain/text.js";
import type { Campaign, Member } from "../ports/campaigns.js";
import { allowanceOf, mayCallAgent } from "./order.js";
import type { Standing } from "./standing.js";

/** Sums of dollars are not exact. */
const CRUMB = 1e-9;

export interface Step {
  readonly change: Partial<Campaign>;
  /** Each with its wave. */
  readonly start: readonly Member[];
}

const having = (all: readonly Standing[], ...statuses: MemberStatus[]): Standing[] =>
  all.filter(({ status }) => statuses.includes(status));

/**
 * One that needs no change, keeps an earlier round's run, is known to fail or was a person's before the run began
 * says nothing new of whether the change works.
 */
function isTrial({ member, status, cause, run }: Standing): boolean {
  const wasLeftAlone = cause === "taken_over" && !run?.pullRequest;
  return member.wave !== undefined && !member.kept && !member.failedBefore && status !== "unchanged" && !wasLeftAlone;
}

const isUntried = ({ member }: Standing): boolean => member.wave === undefined;

/** A run that answers its reviewers is at work too, but holds no wave up. */
const isUnderWay = ({ status, run }: Standing): boolean => status === "working" && !run?.pullRequest;

const waveName = (wave: number): string => (wave === 0 ? "the pilot" : `wave ${wave}`);

/** What a running campaign does next. It depends on nothing but its arguments. */
export function nextStep(campaign: Campaign, all: readonly Standing[], now: number): Step {
  const stay = (change: Partial<Campaign>): Step => ({ change: { reason: undefined, ...change }, start: [] });
  const isBusy = all.some(isUnderWay);
  const pending = having(all, "pending");
  const retried = pending.filter((each) => !isUntried(each));
  if (retried.length > 0) return startSome(campaign, all, retried, retried.length);
  if (pending.length === 0) {
    if (isBusy || having(all, "awaiting_ci").length > 0) return stay({});
    const recurs = campaign.served && !campaign.dryRun;
    return stay({ status: "finished", nextRoundAt: recurs ? nextTime(campaign.file, now) : undefined });
  }
  if (campaign.dryRun) return startSome(campaign, all, pending, pending.length);

  const missed = floorMissed(campaign, all);
  if (missed) return stay(isBusy ? {} : { status: "halted", reason: missed });
  const room = roomIn(campaign, all);
  if (room > 0) return startSome(campaign, all, pending, room);
  if (isBusy) return stay({});
  const unsure = judged(campaign, all).find(
    ({ trials }) => !holds(campaign, having(trials, "ready", "merged").length, trials.length),
  );
  if (!unsure) return stay({ wave: campaign.wave + 1 });
  const waiting = plural(unsure.trials.length - having(unsure.trials, "ready", "merged", "failed").length, "change");
  return stay({ reason: `The next wave waits for CI or approval of ${waiting} in ${unsure.name}.` });
}

function roomIn({ file, wave }: Campaign, all: readonly Standing[]): number {
  const taken = all.filter((each) => isTrial(each) && each.member.wave === wave).length;
  return Math.min((wave === 0 ? file.pilot : file.wave) - taken, all.filter(isUntried).length);
}

/** The latest wave alone, so that a long good start cannot hide a bad turn, and then all together. */
function judged({ wave, judgedFrom }: Campaign, all: readonly Standing[]) {
  const since = (first: number) => all.filter((each) => isTrial(each) && (each.member.wave ?? 0) >= first);
  return [
    { name: waveName(wave), trials: since(wave) },
    { name: "the waves so far", trials: since(judgedFrom) },
  ];
}

const holds = ({ file }: Campaign, successes: number, trials: number): boolean =>
  100 * successes >= file.minSuccessPercent * trials;

/** Why the success floor is out of reach, even if all that is left of this wave succeeds. */
export function floorMissed(campaign: Campaign, all: readonly Standing[]): string | undefined {
  const room = Math.max(0, roomIn(campaign, all));
  for (const { name, trials } of judged(campaign, all)) {
    const failures = having(trials, "failed").length;
    if (holds(campaign, trials.length + room - failures, trials.length + room)) continue;
    return `${failures} of ${trials.length} failed in ${name}, and at least ${campaign.file.minSuccessPercent}% must succeed.`;
  }
  return undefined;
}

function startSome(campaign: Campaign, all: readonly Standing[], candidates: readonly Standing[], room: number): Step {
  const affordable = affordableRuns(campaign, all);
  if (affordable < 1 && having(all, "working", "awaiting_ci").length === 0) {
    return { change: outOfBudget(campaign, all), start: [] };
  }
  const places = campaign.file.concurrentRuns - having(all, "working").length;
  const chosen = candidates.slice(0, Math.max(0, Math.min(room, places, affordable)));
  return {
    change: { reason: undefined },
    start: chosen.map(({ member }) => ({ ...member, wave: member.wave ?? campaign.wave })),
  };
}

/** What is set aside for a change that waits for approval may yet come back, so that is no halt. */
function outOfBudget(campaign: Campaign, all: readonly Standing[]): Partial<Campaign> {
  const usd = (amount: number): string => `$${amount.toFixed(2)}`;
  const spent = all.reduce((sum, { costUsd }) => sum + costUsd, 0);
  const asking = having(all, "needs_approval").length;
  const short =
    `The budget of ${usd(campaign.budgetUsd)} cannot set ${usd(allowanceOf(campaign))} aside ` +
    `for another repository: ${usd(spent)} is spent`;
  const cure = `Raise it with \`pullwright campaign resume ${campaign.id} --budget USD\`.`;
  if (asking === 0 || spent + allowanceOf(campaign) > campaign.budgetUsd + CRUMB)
    return { status: "halted", reason: `${short}. ${cure}` };
  return { reason: `${short}, and more is set aside until the approval of ${plural(asking, "change")}. ${cure}` };
}

/** A run's whole allowance is set aside until it is ready or has failed, so that many at once cannot overspend. */
function affordableRuns(campaign: Campaign, all: readonly Standing[]): number {
  if (!mayCallAgent(campaign)) return Number.POSITIVE_INFINITY;
  const allowance = allowanceOf(campaign);
  const setAside = having(all, "working", "awaiting_ci", "needs_approval").reduce(
    (sum, { run }) => sum + Math.max(0, allowance - (run?.facts.costUsd ?? 0)),
    0,
  );
  const left = all.reduce((usd, { costUsd }) => usd - costUsd, campaign.budgetUsd - setAside);
  return Math.floor(left / allowance + CRUMB);
}
