import { type AnswerForm, indentOf } from "../../domain/answer-form.js";

const FENCE = "```";

export interface Constraint {
  /** Written for the model, as the start of its reply. */
  readonly prefill: string;
  /** What may follow, in llama.cpp's GBNF. */
  readonly grammar: string;
}

/** Code is written as it stands in a file, since a small model loses its way in the escapes of a JSON string. */
export function constraintFor(form: AnswerForm): Constraint {
  switch (form.kind) {
    case "choice":
      return { prefill: "", grammar: `root ::= ${form.options.map(literal).join(" | ")}` };
    case "file":
      return { prefill: `${FENCE}${form.language}\n`, grammar: `root ::= (([^\`\\n] [^\\n]*)? "\\n")+ "${FENCE}"` };
    case "block":
      // A token begins with its space, so a prompt that ends in one throws the model off.
      return { prefill: `${FENCE}${form.language}\n${form.start.trimEnd()}`, grammar: blockGrammar(form) };
  }
}

function blockGrammar({ start, closed, mostLines }: AnswerForm & { kind: "block" }): string {
  const indent = literal(indentOf(start));
  const gap = literal(start.slice(start.trimEnd().length));
  return [
    `root ::= ${gap} [^\\n]+ "\\n" ("\\n"? line){0,${mostLines}} ending`,
    // The second kind goes on with the block, as `) {` and `} else {` do.
    `line ::= ${indent} ([ \\t] [^\\n]* | (")" | "} ") [^\\n]* [{:] | "{") "\\n"`,
    closed
      ? `ending ::= ${indent} ([)}\\]] [)}\\];,]* | "end") "\\n"`
      : `ending ::= "\\n"? ("${FENCE}" | "\\n") | ${indent} "}" [);]* "\\n"`,
  ].join("\n");
}

const literal = (text: string): string =>
  `"${text.replace(/["\\]|\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`)}"`;
