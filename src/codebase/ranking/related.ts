import { decodeText, oneLine } from "../../domain/text.js";
import type { RelatedItem } from "../../domain/working-set.js";
import type { PastCommit } from "../history/history.js";
import type { LexicalView } from "../index/lexical-view.js";
import type { Evidence } from "./evidence.js";
import { isTelling, stressOf } from "./query.js";
import { sum } from "./signals/signal.js";

/** The ticket of another run on the same repository. */
export interface EarlierTicket {
  readonly reference: string;
  readonly title: string;
  /** Milliseconds since the epoch. */
  readonly at: number;
}

const OF_EACH_KIND = 3;
const TITLE_LENGTH = 100;
/** A text is related once it holds this much of what the title says. */
const LEAST_SHARE = 0.4;
const MERGE = /^Merge (?:pull request|branch|remote-tracking)|^Merged in /;
const PULL_REQUEST =
  /^Merge pull request (#\d+)|^.*\((#\d+)\)\n|^See merge request \S*(!\d+)$|^Merged PR (\d+):|\(pull request (#\d+)\)/m;
const TICKET =
  /\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?):? (#\d+|[A-Z][A-Z\d]+-\d+)|^\[?([A-Z][A-Z\d]+-\d+)\]?:? /i;

/** Docs, commits, pull requests and tickets on the same matter. None is newer than the commit that was searched. */
export async function findRelated(
  files: LexicalView,
  evidence: Evidence,
  earlier: readonly EarlierTicket[],
): Promise<RelatedItem[]> {
  const { query, scanner, leads } = evidence;
  const worth = query.terms.map((term) =>
    term.title && isTelling(term) ? stressOf(term) * Math.max(1, term.rarity) : 0,
  );
  const shareIn = (text: string) => sum(scanner.termsIn(text).map((term) => worth[term] ?? 0)) / (sum(worth) || 1);

  const pages = leads.docs.slice(0, OF_EACH_KIND);
  const docs = await Promise.all(
    pages.map(async ({ path }): Promise<RelatedItem[]> => {
      const text = decodeText((await files.read(path))?.subarray(0, 200_000) ?? Buffer.alloc(0));
      const lines = text.split("\n");
      const shares = lines.map(shareIn);
      const best = shares.reduce((first, share, line) => (share > (shares[first] ?? 0) ? line : first), 0);
      if (shareIn(lines.slice(Math.max(0, best - 5), best + 6).join("\n")) < LEAST_SHARE) return [];
      return [{ kind: "doc", reference: `${path}:${best + 1}`, title: oneLine(lines[best] ?? "", TITLE_LENGTH) }];
    }),
  );

  const changes = leads.similar
    .slice(0, 40)
    .filter(({ commit }) => shareIn(commit.message.slice(0, 400)) >= LEAST_SHARE)
    .map(({ commit }) => describeCommit(commit))
    .filter((item, index, all) => all.findIndex(({ title }) => title === item.title) === index);

  const committedAt = leads.commits[0]?.at ?? 0;
  const tickets = earlier
    .filter(({ at }) => at <= committedAt)
    .map((ticket) => ({ ...ticket, share: shareIn(ticket.title) }))
    .filter(({ share }) => share >= LEAST_SHARE)
    .sort((first, second) => second.share - first.share)
    .map(({ reference, title }): RelatedItem => ({ kind: "ticket", reference, title: oneLine(title, TITLE_LENGTH) }));
  return [...docs.flat(), ...changes.slice(0, OF_EACH_KIND), ...tickets.slice(0, OF_EACH_KIND)];
}

/** Forges write a pull request's number and title, and people a ticket's, into the commit that lands it. */
function describeCommit({ id, message }: PastCommit): RelatedItem {
  const text = `${message.slice(0, 2000)}\n`;
  const [subject = "", ...body] = text.split("\n").filter((line) => line.trim());
  const title = oneLine(MERGE.test(subject) ? (body[0] ?? subject) : subject, TITLE_LENGTH);
  const [pullRequest, ticket] = [PULL_REQUEST, TICKET].map((pattern) => pattern.exec(text)?.slice(1).find(Boolean));
  const commit = id.slice(0, 12);
  if (pullRequest) {
    return { kind: "pull_request", reference: `${pullRequest} (${commit}${ticket ? `, for ${ticket}` : ""})`, title };
  }
  return ticket
    ? { kind: "ticket", reference: `${ticket} (${commit})`, title }
    : { kind: "commit", reference: commit, title };
}
