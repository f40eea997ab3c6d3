import type { Settings } from "../../config/settings.js";
import { PullwrightError } from "../../domain/errors.js";
import type { RunRequest } from "../../domain/run.js";
import { clipMiddle, oneLine } from "../../domain/text.js";
import { visibleMarkdown } from "../../domain/visible-markdown.js";
import type { ForgePullRequest } from "../../ports/forge.js";
import type { PullRequestNote } from "../../review/posting/desk.js";
import type { Services } from "../services.js";
import { noteOn, openReviewed, type ReviewedRepository, settingsOn } from "./desk.js";
import type { ReviewOrder } from "./start.js";

const NUMBER = /\/(?:pulls?|merge_requests|pullrequest)\/(\d{1,9})(?=[/.?#]|$)/gi;
const LONGEST_DESCRIPTION = 20_000;

interface Wishes extends Pick<RunRequest, "requestedBy" | "model" | "budgetUsd"> {
  /** The result is to be posted, so it can go on from the last one that was. */
  readonly post?: boolean;
  /** These two overrule what the pull request and the settings would give. */
  readonly untrusted?: boolean;
  readonly runUntrusted?: boolean;
  readonly again: boolean;
}

/** What to review for a pull request's address in a browser. */
export async function pullRequestOrder(services: Services, url: string, wishes: Wishes): Promise<ReviewOrder> {
  const { post, again, untrusted, runUntrusted = false, ...rest } = wishes;
  const number = Number([...url.trim().matchAll(NUMBER)].at(-1)?.[1]);
  if (!number) {
    const cure = "Give one such as https://github.com/acme/shop/pull/7, or use --base and --head.";
    throw new PullwrightError("usage", `${oneLine(url, 200)} is not the URL of a pull request.`, cure);
  }
  const place = await services.connections.locateRepository(url.trim());
  if (!place) {
    const cure =
      "Set its forge's token and address, such as GITHUB_TOKEN and GITHUB_SERVER_URL, or connect it with `pullwright init`.";
    throw new PullwrightError("usage", `No connected forge has ${url}.`, cure);
  }
  const reviewed = await openReviewed(services, place);
  const live = await reviewed.forge.pullRequest(number);
  if (post && live.state !== "open") {
    throw new PullwrightError("usage", `${live.url} is ${live.state}.`, "Review it without --post.");
  }
  const since = post && !again ? sinceOf((await noteOn(services, place, number)).value, live) : undefined;
  const { ticket, request } = await orderOn(reviewed, live, await settingsOn(services, reviewed, live.base), since);
  const { trust, execute } = untrusted ? ({ trust: "untrusted", execute: false } as const) : request.review;
  const review = { ...request.review, trust, execute: execute || runUntrusted };
  return { ticket, again, request: { ...request, ...rest, review } };
}

/** Against another base, the same commits are another change. */
export const sinceOf = ({ reviewed }: PullRequestNote, live: ForgePullRequest): string | undefined =>
  reviewed?.base === live.base && reviewed.head !== live.headCommit ? reviewed.head : undefined;

/** Some forges let anyone open a pull request with no fork, and a bot's branch may hold a stranger's code. */
export const mayTrust = async ({ forge, self }: ReviewedRepository, { fromFork, author }: ForgePullRequest) =>
  !fromFork && (author.id === self.id || (await forge.canWrite(author)));

export async function orderOn(
  reviewed: ReviewedRepository,
  live: ForgePullRequest,
  settings: Settings,
  since: string | undefined,
): Promise<Omit<ReviewOrder, "again">> {
  const { place, repo } = reviewed;
  const { number, url, author } = live;
  const isTrusted = await mayTrust(reviewed, live);
  return {
    ticket: {
      source: "pr_review",
      title: oneLine(visibleMarkdown(live.title), 300).toWellFormed(),
      body: clipMiddle(visibleMarkdown(live.body), LONGEST_DESCRIPTION).toWellFormed(),
      reference: url,
      acceptanceCriteria: [],
      allowedPaths: [],
      forbiddenPaths: [],
    },
    request: {
      repo,
      base: live.base,
      forge: place,
      requestedBy: author.name,
      review: {
        head: live.headRef,
        headCommit: live.headCommit,
        since,
        pullRequest: { number, url },
        trust: isTrusted ? "trusted" : "untrusted",
        execute: isTrusted || settings.review.runUntrusted,
      },
    },
  };
}
