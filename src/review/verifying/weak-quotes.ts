import { termsOf } from "../../codebase/index/terms.js";
import type { Candidate } from "../../domain/review-events.js";
import type { Span } from "../change/file-diff.js";
import type { ReviewContext } from "../context.js";
import { likelyCallers, sees } from "../findings/callers.js";
import { overlaps } from "../findings/earlier.js";
import { definitionsAround } from "../findings/place.js";

const FEWEST_WORDS = 3;
/** Words are compared by their start, so that `orders` meets `order`. */
const STEM = 4;
const FILLER = new Set(
  (
    "a an and any are as at be but by can do does for from has have if in is it its may must no not of on or should so " +
    "that the then this to was when which will with const def else false func function let new nil none null return self true var"
  ).split(" "),
);
const ONLY_IMPORTS =
  /^(?:import\b|from \S+ import\b|use \S+::|#include\b|package \w|(?:const|let|var) [^=]+= require\()/;

const stemsOf = (text: string): string[] =>
  termsOf(text).flatMap((term) => (FILLER.has(term) ? [] : term.slice(0, STEM)));

/** Whether there are words enough in it to state anything. */
export const saysSomething = (quote: string): boolean =>
  termsOf(quote).length >= FEWEST_WORDS && stemsOf(quote).length > 1;

/** `claim` is what the verifier says is wrong. Prose that has no word of it, or of the code, is about something else. */
export function isOnTopic(quote: string, { snippet }: Pick<Candidate, "snippet">, claim: string): boolean {
  const topic = new Set(stemsOf(`${claim}\n${snippet}`));
  return stemsOf(quote).some((stem) => topic.has(stem));
}

/** Why quoted code shows nothing of what the suspected code should do, if it does not. */
export async function whyUnrelated(
  context: ReviewContext,
  candidate: Candidate,
  { path, span, lines }: { path: string; span: Span; lines: readonly string[] },
): Promise<string | undefined> {
  if (lines.slice(span.line - 1, span.endLine).every((line) => ONLY_IMPORTS.test(line.trim()))) {
    return "An import says nothing of behaviour. Quote the line that relies on it.";
  }
  const { symbols } = await context.codebase();
  const around = await definitionsAround(symbols, candidate);
  const suspected = around.findLast(({ kind }) => kind === "function" || kind === "method");
  if (path === candidate.path && suspected && overlaps(span, suspected)) {
    return "The quote is part of the suspected function. Cite what relies on it, or what describes it.";
  }
  if (await sees(symbols, path, candidate.path)) return undefined;
  if ((await context.testsNear([candidate.path])).includes(path)) return undefined;
  // A caller's caller relies on it too.
  const named = new Set(around.map(({ name }) => name));
  for (const definition of around) {
    for (const caller of await likelyCallers(symbols, definition)) {
      if (await sees(symbols, path, caller.path)) return undefined;
      if (caller.within) named.add(caller.within.name);
    }
  }
  if (lines.some((line) => line.match(/[\w$]+/g)?.some((word) => named.has(word)))) return undefined;
  return `Nothing ties ${path} to the suspected code. Cite a caller or a test of it, a document, or the ticket.`;
}
