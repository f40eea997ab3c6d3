import type { AdmissionSettings } from "../../config/admission-settings.js";
import type { Ticket } from "../../domain/ticket.js";
import { kindOf } from "./kind.js";
import type { Objection } from "./objection.js";

/** In a script without spaces, each character counts as a word. */
const WORD =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]|[^\s\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]+/gu;
/** A code span, a file's name, a call, or an identifier in two words. */
const CODE = /`|\{code|\w\.[a-z]{1,4}\b(?<!\be\.g|\bi\.e)|\w\(|[a-z]_[a-z]|[a-z][A-Z][a-z]/;

/** All that the `admission` settings go by. */
export interface TicketShape {
  readonly kind: string;
  readonly words: number;
  readonly showsCode: boolean;
}

export function shapeOf({ title, body, location, failingTest }: Ticket): TicketShape {
  const text = `${title}\n${body}`.replace(/https?:\/\/\S+/g, "link");
  return {
    kind: kindOf({ title, body }),
    words: text.match(WORD)?.length ?? 0,
    showsCode: Boolean(location ?? failingTest) || CODE.test(text),
  };
}

export function outsideLimits(
  { kind, words, showsCode }: TicketShape,
  limits: Partial<AdmissionSettings>,
): Objection | undefined {
  const { minWords = 0, maxWords = words, requireCode, kinds } = limits;
  if (kinds && !kinds.some((each) => each === kind)) {
    const reason = `The ticket reads as of the kind "${kind}", which admission.kinds leaves out.`;
    return { cause: "kind", reason, questions: ["Should it be worked on all the same?"] };
  }
  if (words < minWords) {
    const reason = `The ticket is shorter than the ${minWords} words that admission.minWords asks for.`;
    return { cause: "vague", reason, questions: ["Which steps show the problem, and what should happen instead?"] };
  }
  if (words > maxWords) {
    const reason = `The ticket has ${words} words, and admission.maxWords is ${maxWords}.`;
    return { cause: "too_large", reason, questions: ["Which one part should come first?"] };
  }
  if (showsCode || !requireCode) return undefined;
  const reason = "The ticket names no code, which admission.requireCode asks for.";
  return { cause: "vague", reason, questions: ["Which file, function or failing test is this about?"] };
}
