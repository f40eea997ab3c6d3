import type { FileChange } from "../domain/change.js";
import type { Diagnosis } from "../domain/diagnosis.js";
import type { CiJob } from "../domain/follow-events.js";
import type { Account, Comment, Discussion } from "./discussion.js";
import type { LineComment, ListedPullRequest, Reaction, ThreadEnding } from "./forge-reviewing.js";
import type { Tracker } from "./tracker.js";
import type { WebhookSource } from "./webhook.js";

/**
 * One account on one forge. Nothing here can merge or approve, and no write is ever sent twice on its own.
 * Every failure is a `RemoteError`.
 */
export interface Forge extends WebhookSource {
  /** Its name in the settings. */
  readonly name: string;
  /** The account that the agent acts as. Asked once. */
  self(): Promise<Account>;
  /** The path of the repository that a web or clone URL lies in, if it is on this forge. Makes no request. */
  locate(url: string): string | undefined;
  /** `path` is such as `acme/shop`. */
  repository(path: string): ForgeRepository;
  /** The paths of all that the account can push to, as far as the forge tells, without the archived. */
  repositories(): Promise<readonly string[]>;
  /** Its issues or work items. */
  readonly issues: Tracker;
}

export interface PullRequestText {
  /** Without any prefix that marks a draft. */
  readonly title: string;
  /** Inert Markdown, as for a {@link Discussion}. */
  readonly body: string;
  readonly marker: string;
}

export interface ForgePullRequest {
  readonly number: number;
  readonly url: string;
  readonly author: Account;
  readonly title: string;
  /** Untrusted Markdown. */
  readonly body: string;
  readonly marker?: string;
  readonly state: "open" | "merged" | "closed";
  readonly draft: boolean;
  readonly branch: string;
  readonly base: string;
  readonly headCommit: string;
  /** A ref of this repository whose history holds the head, even where the branch is a fork's. */
  readonly headRef: string;
  readonly fromFork: boolean;
  /** Undefined while the forge is still working it out. */
  readonly conflicts?: boolean;
  readonly createdAt: number;
  /** Once it is merged or closed. `commit` is what a merge put on the base. */
  readonly ending?: { readonly at: number; readonly by?: Account; readonly commit?: string };
}

export type { CiJob };

/** A conversation on some lines, or the text of a review that asks for changes. */
export interface ReviewThread {
  readonly id: string;
  readonly path?: string;
  readonly line?: number;
  /** Resolved, dismissed, or overtaken by the same person's approval. */
  readonly settled: boolean;
  /** Who resolved it, where the forge tells. */
  readonly resolvedBy?: Account;
  /** Oldest first, and never empty. The agent's own replies are among them. */
  readonly comments: readonly Comment[];
}

export interface ProofStatus {
  readonly state: "success" | "failure";
  readonly description: string;
  readonly url?: string;
}

/** What the reviewer needs of a forge. Its comments carry no verdict. */
export interface Reviewing {
  /** Everyone's, forks included. */
  openPullRequests(): Promise<readonly ListedPullRequest[]>;
  /** Opens a thread. Some forges take any line, so the caller checks the anchor. The others answer `rejected`. */
  commentOnLine(number: number, comment: LineComment): Promise<void>;
  /** Resolves one of the agent's own threads where the forge can, and then rewrites its opening comment. */
  endThread(number: number, thread: ReviewThread, ending: ThreadEnding): Promise<void>;
  /** The thumbs on the opening comment of a thread on some lines. */
  reactions(number: number, thread: ReviewThread): Promise<readonly Reaction[]>;
  /** On the pull request's head. */
  setReviewStatus(pullRequest: ForgePullRequest, status: ProofStatus): Promise<void>;
}

export interface ForgeRepository extends Reviewing {
  describe(): Promise<{ readonly cloneUrl: string; readonly defaultBranch: string }>;
  /** The value of an Authorization header for git over HTTP, good for some minutes at least. */
  gitAuthorization(): Promise<string>;
  /** The id of the ticket that `#number` means in a description here. */
  ticketId(number: number): string;
  canWrite(account: Account): Promise<boolean>;
  /** The token's rights and the repository's rules. Warns if the default branch is unprotected. */
  diagnose(): Promise<readonly Diagnosis[]>;

  /** Those from this repository's own `branch`, in any state, newest first. */
  findPullRequests(branch: string): Promise<readonly ForgePullRequest[]>;
  pullRequest(number: number): Promise<ForgePullRequest>;
  /** If the forge says that one is open for the branch, gives that one. Where drafts are not offered, it is no draft. */
  createPullRequest(
    request: PullRequestText & { readonly branch: string; readonly base: string; readonly draft: boolean },
  ): Promise<ForgePullRequest>;
  /** Where an ordinary description can be too long: whether this one would be stored whole. */
  holdsWhole?(text: PullRequestText): boolean;
  /** Keeps it a draft if it is one. */
  updatePullRequest(number: number, text: PullRequestText): Promise<void>;
  markReady(number: number): Promise<void>;
  /** Creates the label if the repository lacks it. */
  addLabel(number: number, label: string): Promise<void>;
  /** `owners` are as CODEOWNERS writes them. Those that the forge does not know or will not ask are left out. */
  requestReviewers(number: number, owners: readonly string[]): Promise<void>;
  discussion(number: number): Discussion;
  /** Submitted feedback only, oldest first. */
  reviewThreads(number: number): Promise<readonly ReviewThread[]>;
  reply(number: number, thread: ReviewThread, body: string, marker: string): Promise<void>;

  setProofStatus(commit: string, status: ProofStatus): Promise<void>;
  /** The latest attempt of every check, status and job on the pull request's head, except the agent's own statuses. */
  ciJobs(pullRequest: ForgePullRequest): Promise<readonly CiJob[]>;
  /** The end of a job's log, at most 1 MB, as plain text. Undefined where the forge holds none. */
  ciLog(job: CiJob): Promise<string | undefined>;
  /** False where the forge cannot rerun it. */
  retryJob(job: CiJob): Promise<boolean>;

  /** Where the forge has issues: opens one, unless the agent has one open with this title. Gives its URL. */
  raiseIssue?(issue: { readonly title: string; readonly body: string }): Promise<string>;

  /** Where the forge can sign for the agent: makes a commit on no branch, and gives it with its tree. */
  createSignedCommit?(commit: {
    readonly parents: readonly string[];
    readonly message: string;
    /** From the first parent. */
    readonly changes: readonly FileChange[];
  }): Promise<{ readonly commit: string; readonly tree: string }>;
}
