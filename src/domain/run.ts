import type { CampaignTask } from "./campaign.js";
import type { ReviewRequest } from "./review.js";
import type { Enrolment } from "./rollout.js";
import type { Ticket } from "./ticket.js";

export type RunKind = "fix" | "review";
export type FixStage = "admit" | "prepare" | "work" | "prove" | "publish" | "follow";
export type ReviewStage = "admit" | "prove" | "find" | "verify" | "publish";
export type Stage = FixStage | ReviewStage;

/** `blocked`: something outside the run stopped it, so it can go on once that is mended. */
export type FinalStatus = "ready_for_review" | "needs_human" | "blocked" | "abandoned";

/** What a run was started with. */
export interface RunRequest {
  /** The repository's path or URL. */
  readonly repo: string;
  readonly base?: string;
  readonly model?: string;
  readonly budgetUsd?: number;
  readonly includeUncommitted?: boolean;
  /** Work on a ticket that admission would hand back, and publish it as a draft even if it cannot be proven. */
  readonly draft?: boolean;
  /** Nobody waits for it, so it runs with `models.batch`. */
  readonly batch?: boolean;
  readonly requestedBy: string;
  /** Where the pull request goes: a forge's name in the settings, and the repository's path on it. */
  readonly forge?: { readonly name: string; readonly path: string };
  /** Where the ticket came from. `triggerId` names the label or assignment that started the run. */
  readonly tracked?: {
    readonly tracker: string;
    readonly id: string;
    readonly url: string;
    readonly triggerId?: string;
    /** A digest of the title and body as the tracker gave them, by which an edit is noticed. */
    readonly textKey?: string;
  };
  /** The service runs it: commands are strict by default, and its pull request is followed to the end. */
  readonly served?: boolean;
  /**
   * Why nothing leaves the run: no branch, pull request, comment or notification. The dashboard's figures leave it out.
   */
  readonly dryRun?: "evaluation" | "shadow" | "campaign";
  /** The run sees nothing later than `sealedAt`, in a mirror that only the attempts at this task share. */
  readonly evaluation?: { readonly id: string; readonly taskId: string; readonly sealedAt: string };
  readonly campaign?: CampaignTask;
  readonly rollout?: Enrolment;
  /** For a run of the kind `review`. */
  readonly review?: ReviewRequest;
}

/** Where a run stands. It follows from the journal, and is stored so that lists need not read journals. */
export interface RunProgress {
  /** `waiting`: for approval. `deferred`: for a run whose plan overlaps. `following`: its pull request is open. */
  readonly status: "active" | "waiting" | "deferred" | "following" | "ended";
  readonly stage: Stage;
  /** Absent while the run is active or deferred. */
  readonly finalStatus?: FinalStatus;
  readonly reason?: string;
  readonly costUsd: number;
}

export interface Run extends RunProgress {
  readonly id: string;
  readonly kind: RunKind;
  readonly ticket: Ticket;
  readonly request: RunRequest;
  readonly createdAt: number;
  readonly updatedAt: number;
}

/** What reaches a run from outside, through its inbox. */
export type Signal =
  | { readonly type: "cancel"; readonly by: string }
  | { readonly type: "approve"; readonly by: string; readonly subject: string }
  | { readonly type: "revise"; readonly by: string; readonly text: string }
  /** `budgetUsd` is the run's budget from then on. */
  | { readonly type: "retry"; readonly by: string; readonly budgetUsd?: number };

export interface InboxItem {
  readonly id: string;
  readonly signal: Signal;
}

export interface WorkspaceRecord {
  readonly id: string;
  readonly baseRef: string;
  readonly baseCommit: string;
}

export interface BranchRecord {
  readonly name: string;
  readonly commit: string;
}

export interface PullRequest {
  readonly title: string;
  readonly body: string;
  readonly branch: string;
  readonly base: string;
  readonly draft?: boolean;
  /** For local delivery: the description's file, relative to the state folder. */
  readonly descriptionFile?: string;
  /** On a forge. */
  readonly number?: number;
  readonly url?: string;
}

/** How a pull request on a forge ended. */
export interface Outcome {
  readonly state: "merged" | "closed";
  readonly by?: string;
  /** Milliseconds since the epoch. */
  readonly at: number;
  /** What the merge put on the base. */
  readonly commit?: string;
  /** Its head was a commit that the run had not pushed. */
  readonly editedByPerson: boolean;
  /** How often people asked for changes. */
  readonly revisionRounds: number;
  readonly reviewMs: number;
  readonly reverted?: { readonly commit: string; readonly by: string; readonly at: number };
}

export interface HandBack {
  /** A short, stable word for what ended the run, such as `budget` or `environment`. */
  readonly cause: string;
  readonly tried: readonly string[];
  readonly questions: readonly string[];
}
