import type { PostedFinding } from "../../domain/posted-finding.js";
import { type LeftOut, openFindings, type Review } from "../../domain/review.js";
import { plural } from "../../domain/text.js";
import { severityRank } from "../findings/rank.js";
import { commentText, findingText, labelsOf, placeText } from "./comment-text.js";
import { folded, literal, paragraphs, prose, short } from "./markdown.js";

const MOST_LISTED = 20;
const MOST_PATHS = 8;
/** Well under what any forge holds, so that no fence is cut open. */
const ROOM_FOR_FINDINGS = 36_000;

/** A review without its findings, whose fates the store holds. */
export type Outline = Omit<Review, "findings" | "earlier">;

/** `gate` is what the blocking status says, if there is one. */
export function summaryText(review: Outline, findings: readonly PostedFinding[], gate?: string): string {
  const sorted = findings.toSorted(
    (a, b) => severityRank(a.finding) - severityRank(b.finding) || a.id.localeCompare(b.id),
  );
  const open = sorted.filter(({ fate }) => !["addressed", "dismissed", "restored"].includes(fate));
  const ended = sorted.filter((each) => !open.includes(each));
  const outside = open.filter(({ shownIn }) => shownIn === "summary");
  return paragraphs(
    `### ${headline(review, open.length)}`,
    prose(review.summary, 3000),
    review.status === "failed" &&
      "This says nothing of what the change may get wrong. Comment `/pullwright review` to try again.",
    gate && `**Status:** ${gate}`,
    list("Findings", open.map(openLine)),
    outside.length > 0 && paragraphs("**Not on a line of the diff**", ...inFull(outside)),
    list("Earlier findings", ended.map(endedLine)),
    closing(review),
  );
}

/** The whole review as one document, as for a CI job's summary. It offers no commands, since nothing would hear them. */
export function reviewMarkdown(review: Review): string {
  const open = openFindings(review);
  return paragraphs(
    `### ${headline(review, open.length)}`,
    prose(review.summary, 3000),
    ...open.map((finding) => `---\n\n${findingText(finding)}`),
    open.length > 0 && "---",
    closing(review),
  );
}

function closing(review: Outline): string {
  const { proof, risks, split, notes } = review;
  return paragraphs(
    proof && `**Proof:** ${proof.verdict}. ${prose(proof.reason, 600)}`,
    list(
      "Risks",
      risks.map((risk) => prose(risk, 300)),
    ),
    list(
      "It is large, and could be split",
      split.map(({ title, paths }) => `${prose(title, 150)}: ${pathsText(paths)}`),
    ),
    list("Left out", leftOutLines(review.leftOut)),
    list(
      "Limits of this review",
      notes.map((note) => prose(note, 400)),
    ),
    `<sub>Pullwright, at ${short(review.head)}${review.since ? `, reading what is new since ${short(review.since)}` : ""}. It never approves.</sub>`,
  );
}

function headline({ status }: Outline, open: number): string {
  if (status === "failed") return "The review failed";
  if (status === "skipped" && open === 0) return "The review was skipped";
  return `Review: ${open === 0 ? "no open findings" : plural(open, "open finding")}`;
}

function list(title: string, lines: readonly string[]): string {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more`] : [];
  const shown = [...lines.slice(0, MOST_LISTED), ...more].map((line) => `- ${line}`);
  return lines.length > 0 ? `**${title}**\n\n${shown.join("\n")}` : "";
}

const openLine = ({ id, finding }: PostedFinding): string =>
  `${placeText(finding)}: ${prose(finding.title, 200)} (${labelsOf(finding)} · \`${id}\`)`;

const endedLine = ({ finding, fixedIn, dismissal }: PostedFinding): string =>
  `${fixedIn ? `Fixed in ${short(fixedIn)}` : `Dismissed by ${prose(dismissal?.by ?? "a maintainer", 100)}`}: ${prose(finding.title, 200)}`;

function inFull(findings: readonly PostedFinding[]): string[] {
  let room = ROOM_FOR_FINDINGS;
  return findings.flatMap((posted) => {
    const text = commentText(posted, { inThread: false, forgeSuggests: false });
    room -= text.length;
    return room < 0 ? [] : folded(`Finding ${posted.id}`, text);
  });
}

function pathsText(paths: readonly string[]): string {
  const more = paths.length > MOST_PATHS ? ` and ${paths.length - MOST_PATHS} more` : "";
  return paths.slice(0, MOST_PATHS).map(literal).join(", ") + more;
}

function leftOutLines(leftOut: readonly LeftOut[]): string[] {
  return [...new Set(leftOut.map(({ reason }) => reason))].map((reason) => {
    const paths = leftOut.filter((each) => each.reason === reason).map(({ path }) => path);
    return `${reason === "budget" ? "not read, for lack of budget" : reason}: ${pathsText(paths)}`;
  });
}
