import type { PostedFinding } from "../../domain/posted-finding.js";
import type { Account, Comment } from "../../ports/discussion.js";
import type { ForgePullRequest, ForgeRepository, ReviewThread } from "../../ports/forge.js";
import type { ReviewMemory } from "../../ports/review-memory.js";
import type { Outline } from "./summary-text.js";

const MOST_FINDINGS = 500;

/** What is remembered of one pull request, besides its findings. */
export interface PullRequestNote {
  /** The latest review. */
  readonly runId?: string;
  /** What it is of, until a push outdates it. `gates`: the settings name a category to block on. */
  readonly asked?: { readonly head: string; readonly base: string; readonly gates: boolean };
  /** A person has asked for a whole new review. */
  readonly again?: boolean;
  /** The latest result that was taken in. */
  readonly latest?: { readonly key: string; readonly review: Outline; readonly gates: boolean };
  /** The latest head whose review did not fail, the branch that it was to go into, and what the budget left unread. */
  readonly reviewed?: { readonly head: string; readonly base: string; readonly unread?: readonly string[] };
  /** What a person has let through, for one head only. */
  readonly override?: { readonly by: string; readonly head: string; readonly subjects: readonly string[] };
  readonly statusKey?: string;
  /** The comments that have had their effect. */
  readonly heard?: readonly string[];
  readonly replies?: number;
  /** An answer that is paid for, and may not be posted yet. */
  readonly answer?: { readonly key: string; readonly text: string };
}

export interface DeskParts {
  readonly place: PostedFinding["forge"];
  readonly forge: ForgeRepository;
  readonly self: Account;
  readonly live: ForgePullRequest;
  readonly memory: ReviewMemory;
  readonly note: { readonly value: PullRequestNote; update(change: PullRequestNote): Promise<void> };
}

/**
 * One look at one pull request. The store says how things should stand, and the forge is read before anything is
 * written to it, so a look that is cut off anywhere can simply be taken again.
 */
export interface Desk extends DeskParts {
  readonly findings: readonly PostedFinding[];
  readonly threads: readonly ReviewThread[];
  readonly comments: readonly Comment[];
  save(changed: readonly PostedFinding[]): Promise<void>;
  /** Whether a person has write access. The agent's own account teaches and commands nothing. */
  isMaintainer(account: Account): Promise<boolean>;
  /** The threads that the agent opened with this marker, or with a longer one that starts with it and a colon. */
  threadsMarked(marker: string): ReviewThread[];
}

export const findingsOn = (memory: ReviewMemory, forge: PostedFinding["forge"], number: number) =>
  memory.findings({ forge, number, limit: MOST_FINDINGS });

export async function openDesk(parts: DeskParts): Promise<Desk> {
  const { place, forge, self, live, memory } = parts;
  const [stored, threads, comments] = await Promise.all([
    findingsOn(memory, place, live.number),
    forge.reviewThreads(live.number),
    forge.discussion(live.number).list(),
  ]);
  const byId = new Map(stored.map((posted) => [posted.id, posted]));
  const rights = new Map([[self.id, false]]);
  return {
    ...parts,
    threads,
    comments,
    get findings() {
      return [...byId.values()];
    },
    async save(changed) {
      await memory.save(changed);
      for (const posted of changed) byId.set(posted.id, posted);
    },
    async isMaintainer(account) {
      const mayWrite = rights.get(account.id) ?? (await forge.canWrite(account));
      rights.set(account.id, mayWrite);
      return mayWrite;
    },
    threadsMarked: (marker) =>
      threads.filter(
        ({ comments: [first] }) => first?.author.id === self.id && `${first.marker}:`.startsWith(`${marker}:`),
      ),
  };
}
