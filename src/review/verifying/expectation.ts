import { tidyPath } from "../../agent/tools/paths.js";
import type { Expectation } from "../../domain/review.js";
import type { Candidate } from "../../domain/review-events.js";
import { languageOf, spell, tokenize } from "../../proof/reading/tokens.js";
import { defaultRole } from "../../toolchains/file-roles.js";
import type { Span } from "../change/file-diff.js";
import type { ReviewContext } from "../context.js";
import { overlaps } from "../findings/earlier.js";
import { linesOf, squeezed } from "../findings/place.js";
import { intentOf } from "../prompts/intent.js";
import { isOnTopic, saysSomething, whyUnrelated } from "./weak-quotes.js";

const SHORTEST_QUOTE = 8;
const MOST_PLACES = 5;
const OFF_TOPIC =
  "The quote has no word in common with your finding. Cite what states this behaviour, or say in `problem` how it does.";
const COMMENT_START = /^\s*(?:\/\/+|\/?\*+|#+)/;

/** A comment that is quoted across its lines may or may not keep the marks that start them. */
const plain = (line: string): string => squeezed(line.replace(COMMENT_START, ""));
const plainText = (text: string): string => squeezed(text.split("\n").map(plain).join(" "));

/** The lines that hold `quote`, however it is wrapped or indented. */
export function findQuote(quote: string, lines: readonly string[]): Span[] {
  const wanted = plainText(quote);
  const lineOfCharacter: number[] = [];
  let text = "";
  for (const [index, line] of lines.map(plain).entries()) {
    if (line !== "") text += `${line} `;
    while (lineOfCharacter.length < text.length) lineOfCharacter.push(index + 1);
  }
  const spans: Span[] = [];
  for (let at = wanted ? text.indexOf(wanted) : -1; at >= 0; at = text.indexOf(wanted, at + wanted.length)) {
    spans.push({ line: lineOfCharacter[at] ?? 1, endLine: lineOfCharacter[at + wanted.length - 1] ?? 1 });
  }
  return spans;
}

/** Schemas and descriptions of an API call nothing, but say what should happen. */
const isContract = (path: string): boolean => /\.(?:json|ya?ml|toml|proto|graphql|sql|xsd)$/i.test(path);

/** Whether the quote is a document's, a comment's or a docstring's, rather than code. */
function isProse(path: string, quote: string, lines: readonly string[]): boolean {
  const language = languageOf(path);
  if (!language) return defaultRole(path) === "docs" || COMMENT_START.test(quote);
  const code = spell(tokenize(quote, language));
  return code === "" || /^\s*("""|''')/.test(quote) || !spell(tokenize(lines.join("\n"), language)).includes(code);
}

/**
 * The expectation with its real place, or why it does not count. That the old code behaved otherwise is no source:
 * by that measure every change would be a fault.
 */
export async function traceExpectation(
  context: ReviewContext,
  candidate: Candidate,
  { source, path: given, quote }: Omit<Expectation, "line">,
  claim: string,
): Promise<Expectation | string> {
  if (plainText(quote).length < SHORTEST_QUOTE || !saysSomething(quote)) {
    return "The expectation's quote says too little. Quote a whole sentence or statement.";
  }
  const ifOnTopic = (expectation: Expectation) => (isOnTopic(quote, candidate, claim) ? expectation : OFF_TOPIC);
  if (source === "ticket") {
    const isThere = findQuote(quote, intentOf(context.held).split("\n")).length > 0;
    return isThere
      ? ifOnTopic({ source, quote })
      : "The ticket and the description do not hold that quote, word for word.";
  }
  if (!given) return "The expectation needs the path of the file that it quotes.";
  const path = tidyPath(given);
  const { head, base } = await context.change();
  const lines = await linesOf(head, path);
  const spans = findQuote(quote, lines);
  if (!spans[0]) {
    const oldLines = await linesOf(base, path);
    if (findQuote(quote, oldLines).length === 0) return `${path} does not hold that quote, word for word.`;
    if (isProse(path, quote, oldLines)) return ifOnTopic({ source: "document", path, quote });
    return "That code is only on base. Cite a caller, a test, a document or a comment that says what should happen.";
  }
  // The finding names its source by what it is, whatever the model called it.
  const isDocument = isProse(path, quote, lines) || (path !== candidate.path && isContract(path));
  if (isDocument) return ifOnTopic({ source: "document", path, line: spans[0].line, quote });

  let refusal = "The quote is the suspected code itself. Cite what relies on it, or what describes it.";
  const elsewhere = spans.filter((found) => path !== candidate.path || !overlaps(found, candidate));
  for (const span of elsewhere.slice(0, MOST_PLACES)) {
    const why = await whyUnrelated(context, candidate, { path, span, lines });
    if (!why) return { source: "caller", path, line: span.line, quote };
    refusal = why;
  }
  return refusal;
}
