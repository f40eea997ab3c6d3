import type { CampaignFile } from "../config/campaign-file.js";
import type { CampaignStatus, MemberReport } from "../domain/campaign.js";
import type { PullRequest, RunRequest } from "../domain/run.js";
import type { RunFacts } from "../domain/run-facts.js";
import type { Ticket } from "../domain/ticket.js";

export interface Campaign {
  readonly id: string;
  /** Counts its saves. One that was never saved has 0. */
  readonly version: number;
  readonly file: CampaignFile;
  readonly requestedBy: string;
  readonly served: boolean;
  /** It came through the API, and so keeps to the repositories that the server offers. */
  readonly confined: boolean;
  /** `selected` is how many repositories the file selects, of which only the first may be tried. */
  readonly dryRun?: { readonly selected: number };
  /** One pass over the selection. Running again and the schedule each start the next. */
  readonly round: number;
  readonly startedAt: number;
  readonly status: CampaignStatus;
  readonly reason?: string;
  /** 0 is the pilot. */
  readonly wave: number;
  /** A person has accepted the failures of the waves before this one. */
  readonly judgedFrom: number;
  /** For this round: the file's, or what a person has raised it to. */
  readonly budgetUsd: number;
  readonly nextRoundAt?: number;
}

/** A repository as a selection gives it. `repo` is `FORGE:PATH`, or else its path or URL. */
export type Target = Pick<RunRequest, "repo" | "forge">;

/** One repository's part in a campaign's round. How it is doing follows from its run. */
export interface Member extends Target {
  readonly round: number;
  readonly position: number;
  /** Kept when it is retried. */
  readonly wave?: number;
  /** Stored before the run is created, so that all who race create the same one. */
  readonly runId?: string;
  /** Its run before this one, of this round or an earlier one. */
  readonly formerRunId?: string;
  /** Its run is an earlier round's, which still stands. */
  readonly kept?: boolean;
  /** The same change failed there in the round before. */
  readonly failedBefore?: boolean;
  /** Added to its run's cost: what earlier tries cost, or less what a kept run had cost before. */
  readonly offsetUsd: number;
  /** Why its run could not be created. */
  readonly refusal?: { readonly cause: string; readonly reason: string };
  readonly escalation?: MemberReport["escalation"];
}

export interface MemberWithRun {
  readonly member: Member;
  readonly run?: {
    readonly facts: RunFacts;
    readonly reason?: string;
    readonly pullRequest?: Pick<PullRequest, "branch" | "url">;
  };
}

export interface CampaignStore {
  get(id: string): Promise<Campaign | undefined>;
  /** The latest change first. */
  list(limit: number): Promise<readonly Campaign[]>;
  /** In order. Without `round`, also those that later rounds no longer select. */
  members(id: string, round?: number): Promise<readonly MemberWithRun[]>;
  /**
   * Stores the campaign with these of its members, and asks for its job if it is served.
   * False, with nothing stored, if someone has saved it since `campaign.version` was read.
   */
  save(campaign: Campaign, members?: readonly Member[]): Promise<boolean>;
}

export interface RunOrder {
  readonly ticket: Ticket;
  readonly request: RunRequest;
}

/** How a campaign reaches repositories and the fix workflow. */
export interface CampaignRuns {
  select(campaign: Pick<Campaign, "file" | "confined">): Promise<readonly Target[]>;
  /** If carrying out `order` could only repeat that run: what the run has cost so far. */
  stillStands(runId: string, order: RunOrder): Promise<{ readonly costUsd: number } | undefined>;
  /** Stops the former run, and creates this one, with the address that the forge gives. Safe to repeat. */
  start(runId: string, order: RunOrder, formerRunId?: string): Promise<void>;
}
