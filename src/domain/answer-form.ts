/** The shape of a reply that fills in one argument of a tool. A model that can be held to it cannot write anything else. */
export type AnswerForm =
  | { readonly kind: "choice"; readonly options: readonly string[] }
  /** A fenced file. */
  | { readonly kind: "file"; readonly language: string }
  /** One fenced definition or test: `start`, the rest of that line, then lines that are indented deeper. */
  | {
      readonly kind: "block";
      readonly language: string;
      readonly start: string;
      /** It ends in a line such as `}` or `end`. */
      readonly closed: boolean;
      readonly mostLines: number;
    };

export const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? "";
