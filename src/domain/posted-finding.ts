import { type Category, DETERMINISTIC_CATEGORIES, type Finding } from "./review.js";

/**
 * `addressed`: a later review saw it fixed. `ignored`: it was merged as it stood.
 * `restored`: a person undid its dismissal. `lapsed`: the pull request ended, and nobody knows more.
 */
export type Fate = "open" | "addressed" | "dismissed" | "ignored" | "restored" | "lapsed";

export interface Dismissal {
  readonly by: string;
  readonly how: "command" | "reaction" | "resolving";
  /** Untrusted. */
  readonly reason?: string;
}

/** A finding on a pull request, and what became of it. */
export interface PostedFinding {
  /** Short enough to type in a comment. */
  readonly id: string;
  /** As in a run's request. */
  readonly repo: string;
  readonly forge: { readonly name: string; readonly path: string };
  readonly pullRequest: { readonly number: number; readonly url: string };
  /** The review that found it. */
  readonly runId: string;
  /** As on the head that was reviewed last. */
  readonly finding: Finding;
  /** `pending`: it is yet to be placed. `summary`: it has no line in the diff, or the forge refused its line. */
  readonly shownIn: "pending" | "thread" | "summary";
  readonly fate: Fate;
  readonly liked: boolean;
  /** Its fate teaches: a person with write access wrote or merged the pull request, or rated the finding. */
  readonly vouched: boolean;
  readonly dismissal?: Dismissal;
  /** The commit that was seen to fix it. */
  readonly fixedIn?: string;
  readonly postedAt: number;
  /** When it got its fate, or else was liked. */
  readonly ratedAt?: number;
}

/** What the API and `--json` tell of it. Its times are in ISO 8601. */
export interface FindingRecord extends Omit<PostedFinding, "forge" | "shownIn" | "vouched" | "fixedIn" | Times> {
  readonly postedAt: string;
  readonly ratedAt?: string;
}
type Times = "postedAt" | "ratedAt";

export function findingRecord(posted: PostedFinding): FindingRecord {
  const { id, repo, pullRequest, runId, finding, fate, liked, dismissal, postedAt, ratedAt } = posted;
  return {
    ...{ id, repo, pullRequest, runId, finding, fate, liked, dismissal },
    postedAt: new Date(postedAt).toISOString(),
    ratedAt: ratedAt === undefined ? undefined : new Date(ratedAt).toISOString(),
  };
}

/** Undefined while it says nothing of its category's worth. */
export function wasUseful({ fate, liked, vouched }: PostedFinding): boolean | undefined {
  if (!vouched || fate === "restored") return undefined;
  if (fate === "dismissed") return false;
  if (liked || fate === "addressed") return true;
  return fate === "ignored" ? false : undefined;
}

export const isDeterministic = (category: Category): boolean =>
  DETERMINISTIC_CATEGORIES.some((each) => each === category);

/** A failed check is waved through for one pull request only. */
export const suppresses = ({ fate, finding }: PostedFinding): boolean =>
  fate === "dismissed" && !isDeterministic(finding.category);

/** What a person with write access told one of the bots. The text is untrusted. */
export interface Remark {
  readonly id: string;
  readonly forge: PostedFinding["forge"];
  readonly pullRequest: number;
  readonly by: string;
  readonly text: string;
  readonly at: number;
}

/** Matches a text that starts with the id of a posted finding. */
export const FINDING_ID = /^[0-9a-f]{12}\b/i;

const FINDING_MARKER = "finding:";
export const SUMMARY_MARKER = "review-summary";

export const findingMarker = (fingerprint: string, ending?: "fixed" | "dismissed"): string =>
  `${FINDING_MARKER}${fingerprint}${ending ? `:${ending}` : ""}`;
export function findingIn(marker = ""): { fingerprint?: string; ending?: string } {
  const [fingerprint, ending] = marker.startsWith(FINDING_MARKER) ? marker.slice(FINDING_MARKER.length).split(":") : [];
  return { fingerprint, ending };
}

export const reviewReplyMarker = (key: string): string => `review-reply:${key}`;

/** Whether the reviewer wrote a comment of the agent's account, and not a run that follows its own pull request. */
export const isReviewersMarker = (marker = ""): boolean =>
  marker.startsWith(FINDING_MARKER) || marker.startsWith("review-");
