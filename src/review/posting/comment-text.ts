import { withoutInvisible } from "../../domain/invisible.js";
import type { PostedFinding } from "../../domain/posted-finding.js";
import type { Evidence, Expectation, Finding, ReproducingTest, Suggestion } from "../../domain/review.js";
import { folded, listing, literal, paragraphs, prose, short } from "./markdown.js";

const LONGEST_CODE = 8000;

const EVIDENCE: Readonly<Record<Evidence, string>> = {
  reproduced: "reproduced by a test",
  deterministic: "found by a check",
  reasoned: "not reproduced",
};

export const placeText = ({ path, line, endLine, snippet }: Finding): string =>
  literal(snippet === "" && line === 1 ? path : `${path}:${line}${endLine > line ? `-${endLine}` : ""}`);

export const labelsOf = ({ severity, category, evidence, advisory }: Finding): string =>
  [`${severity} severity`, category.replace("_", " "), EVIDENCE[evidence], advisory ? "advisory" : "blocking"].join(
    " · ",
  );

/** One click commits it, so it must be whole, and be what the reader sees. */
export const mayBeApplied = ({ replacement }: Suggestion): boolean =>
  replacement.length <= LONGEST_CODE &&
  !/\[REDACTED:|\r/.test(replacement) &&
  withoutInvisible(replacement) === replacement;

/** With `forgeSuggests`, it ends where the forge's own form of the suggestion is to follow. */
export function commentText(
  { id, finding }: PostedFinding,
  how: { inThread: boolean; forgeSuggests: boolean },
): string {
  const which = how.inThread ? "" : ` ${id}`;
  const commands = `Comment \`/pullwright dismiss${which} REASON\` if this is wrong, or \`/pullwright fix${which}\` to hand it to the agent.`;
  return findingText(finding, { commands, forgeSuggests: how.forgeSuggests });
}

export function findingText(finding: Finding, how: { commands?: string; forgeSuggests?: boolean } = {}): string {
  const { suggestion } = finding;
  return paragraphs(
    `**${prose(finding.title, 200)}**`,
    labelsOf(finding),
    explanation(finding),
    how.commands,
    suggestion && `**Suggested fix** (${suggestion.tested ? "tested: the test passes with it" : "not tested"})`,
    suggestion &&
      !how.forgeSuggests &&
      `In place of ${linesText(suggestion)}:\n\n${listing(suggestion.replacement, LONGEST_CODE)}`,
  );
}

/** What takes the place of a comment once its finding is over. The suggestion goes, so that nobody applies it. */
export function endedText({ finding, fixedIn, dismissal }: PostedFinding): string {
  const ending = fixedIn
    ? `Resolved: fixed in ${short(fixedIn)}.`
    : `Dismissed by ${prose(dismissal?.by ?? "a maintainer", 100)}.`;
  return paragraphs(`**${ending}** ${prose(finding.title, 200)}`, folded("The finding", explanation(finding)));
}

function explanation(finding: Finding): string {
  const { problem, impact, howToCheck, expectation, test } = finding;
  return paragraphs(
    finding.evidence === "deterministic" && problem.includes("\n")
      ? `**What is wrong:**\n\n${listing(problem, 3000)}`
      : `**What is wrong:** ${prose(problem)}`,
    `**Why it matters:** ${prose(impact)}`,
    `**Where:** ${placeText(finding)}`,
    expectation && `**Expected by** ${sourceOf(expectation)}: ${prose(expectation.quote, 400)}`,
    `**How to check:** ${prose(howToCheck)}`,
    test && folded("The test that shows it", testText(test)),
  );
}

const linesText = ({ line, endLine }: Suggestion): string =>
  endLine > line ? `lines ${line} to ${endLine}` : `line ${line}`;

const sourceOf = ({ path, line }: Expectation): string =>
  path === undefined ? "the ticket" : literal(line ? `${path}:${line}` : path);

function testText({ path, content, command, failure, onBase }: ReproducingTest): string {
  const base = onBase === "passed" ? "and passes on the base" : "and the code that it tests is new";
  return paragraphs(
    `Saved as ${literal(path)}, it fails on this change, ${base}.`,
    listing(content, LONGEST_CODE, /\.([a-z]{1,4})$/.exec(path)?.[1]),
    listing(`$ ${command}\n${failure}`, 2000),
  );
}
