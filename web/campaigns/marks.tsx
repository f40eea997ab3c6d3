import {
  type CampaignStatus,
  type CampaignSummary,
  MEMBER_LABELS,
  MEMBER_STATUSES,
  type MemberStatus,
} from "../../src/domain/campaign.js";
import { count, sum } from "../core/format.js";
import type { IconName } from "../ui/icon.js";
import type { Mark, Tone } from "../ui/parts.js";

export const CAMPAIGN_MARKS: Readonly<Record<CampaignStatus, Mark>> = {
  running: ["info", "spinner", "Running"],
  paused: ["plain", "clock", "Paused"],
  halted: ["bad", "alert", "Halted"],
  finished: ["good", "check", "Finished"],
};

const LOOKS: Readonly<Record<MemberStatus, readonly [Tone, IconName]>> = {
  merged: ["good", "merge"],
  ready: ["good", "check"],
  awaiting_ci: ["info", "clock"],
  needs_approval: ["warn", "lock"],
  needs_agent: ["warn", "model"],
  failed: ["bad", "cross"],
  working: ["info", "spinner"],
  unchanged: ["plain", "minus"],
  pending: ["plain", "dot"],
};

export const memberMark = (status: MemberStatus): Mark => [...LOOKS[status], MEMBER_LABELS[status]];

export const totalOf = ({ counts }: CampaignSummary): number => sum(MEMBER_STATUSES, (status) => counts[status]);

export const statusesIn = ({ counts }: CampaignSummary): MemberStatus[] =>
  MEMBER_STATUSES.filter((status) => counts[status] > 0);

export const countsText = (campaign: CampaignSummary): string =>
  statusesIn(campaign)
    .map((status) => `${MEMBER_LABELS[status]} ${count(campaign.counts[status])}`)
    .join(" · ");

/** Every repository, by status. The same is always said in words beside it. */
export const Progress = ({ campaign }: { readonly campaign: CampaignSummary }) => (
  <span class="progress" aria-hidden="true">
    {statusesIn(campaign).map((status) => (
      <span key={status} class={`share-${LOOKS[status][0]} ${status}`} style={{ flexGrow: campaign.counts[status] }} />
    ))}
  </span>
);
