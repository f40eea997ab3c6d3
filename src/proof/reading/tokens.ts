export type Language = "script" | "python" | "go" | "rust" | "jvm" | "shell";

export interface Token {
  /** A string's text has no quotes or escapes, so that a formatter's choice of them does not matter. */
  readonly text: string;
  readonly kind: "word" | "string" | "number" | "symbol";
  readonly line: number;
  /** Set on the first token of a line. */
  readonly indent?: number;
}

const LANGUAGES: readonly (readonly [RegExp, Language])[] = [
  [/\.[cm]?[jt]sx?$/, "script"],
  [/\.py$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.(?:java|kt|scala|groovy|cs|c|cc|cpp|h|hpp|php|swift)$/, "jvm"],
  [/\.(?:sh|bash|bats|rb|pl|t)$/, "shell"],
];

export const languageOf = (path: string): Language | undefined =>
  LANGUAGES.find(([pattern]) => pattern.test(path))?.[1];

const QUOTES: Readonly<Record<Language, readonly string[]>> = {
  script: ['"', "'", "`"],
  python: ['"""', "'''", '"', "'"],
  go: ['"', "'", "`"],
  rust: ['"'],
  jvm: ['"""', '"', "'"],
  shell: ['"', "'"],
};

/** After any spaces: a number, a word, or a symbol that starts no comment, string or continued line. */
const PLAIN_TOKEN =
  /[ \t]{0,16}(?:(\d[\w.]*)|([\p{L}_$][\p{L}\p{N}_$]*)|([=!]==?|[<>]=|=>|&&|\|\||:=|::|[^\0- "'`/#\\]))/uy;
const RUST_CHARACTER = /'(?:\\.[^'\n]{0,8}|[^\\'\n])'/uy;
const REGULAR_EXPRESSION = /\/(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\[\n]){1,300}\/[a-z]*/y;
const BEFORE_REGULAR_EXPRESSION = /^(?:[(,=:[!?]|=>|&&|\|\||return)$/;

/** A rough reading of code without its comments and layout. It never fails, and its cost is linear. */
export function tokenize(text: string, language: Language): Token[] {
  const tokens: Token[] = [];
  let at = 0;
  let line = 1;
  let lineStart = 0;
  let first = true;
  while (at < text.length) {
    PLAIN_TOKEN.lastIndex = at;
    const plain = PLAIN_TOKEN.exec(text);
    if (plain) {
      at = PLAIN_TOKEN.lastIndex;
      const found = (plain[1] ?? plain[2] ?? plain[3]) as string;
      const kind = plain[1] ? "number" : plain[2] ? "word" : "symbol";
      tokens.push({ text: found, kind, line, indent: first ? at - found.length - lineStart : undefined });
      first = false;
      continue;
    }
    const { end, token } = readAt(text, at, language, tokens.at(-1));
    if (token) tokens.push({ text: token.text, kind: token.kind, line, indent: first ? at - lineStart : undefined });
    for (; at < end; at++) {
      if (text[at] !== "\n") continue;
      line++;
      lineStart = at + 1;
      first = true;
    }
    if (token) first = false;
  }
  return tokens;
}

/** Whatever is no plain token. */
function readAt(
  text: string,
  at: number,
  language: Language,
  previous: Token | undefined,
): { end: number; token?: Pick<Token, "text" | "kind"> } {
  const character = text[at] ?? "";
  if (character <= " " || (character === "\\" && text[at + 1] === "\n")) return { end: at + 1 };
  const until = (closer: string, from: number) => {
    const found = text.indexOf(closer, from);
    return found < 0 ? text.length : found + closer.length;
  };
  const matchOf = (pattern: RegExp) => {
    pattern.lastIndex = at;
    return pattern.exec(text);
  };
  const hashComments = language === "python" || language === "shell";
  if (text.startsWith(hashComments ? "#" : "//", at) && text[at - 1] !== "$") return { end: until("\n", at) };
  if (!hashComments && text.startsWith("/*", at)) return { end: until("*/", at + 2) };

  const quote = QUOTES[language].find((candidate) => text.startsWith(candidate, at));
  if (quote) return readString(text, at, quote, language);
  const literal =
    (language === "rust" && matchOf(RUST_CHARACTER)) ||
    (language === "script" &&
      character === "/" &&
      BEFORE_REGULAR_EXPRESSION.test(previous?.text ?? "") &&
      matchOf(REGULAR_EXPRESSION));
  if (literal) return { end: at + literal[0].length, token: { text: literal[0], kind: "string" } };
  return { end: at + 1, token: { text: character, kind: "symbol" } };
}

function readString(text: string, start: number, quote: string, language: Language) {
  const multiline = quote.length > 1 || quote === "`" || language === "rust";
  const escapes = !(quote === "`" && language === "go");
  let at = start + quote.length;
  while (at < text.length && !text.startsWith(quote, at) && (multiline || text[at] !== "\n")) {
    at += escapes && text[at] === "\\" ? 2 : 1;
  }
  const content = text.slice(start + quote.length, at).replace(/\\(["'`])/g, "$1");
  const end = Math.min(text.length, text.startsWith(quote, at) ? at + quote.length : at);
  return { end, token: { text: content, kind: "string" as const } };
}

/** A token's text for matching against code, which no string can be mistaken for. */
export const spelling = (token: Token | undefined): string =>
  token?.kind === "string" ? `"${token.text}"` : (token?.text ?? "");

export const spell = (tokens: readonly Token[]): string => tokens.map(spelling).join(" ");

/** How a token changes the depth of brackets. */
export function nesting(token: Token): number {
  if (token.kind !== "symbol") return 0;
  return "([{".includes(token.text) ? 1 : ")]}".includes(token.text) ? -1 : 0;
}

/** The index just past the bracket that closes the one at `open`. */
export function pastClosing(tokens: readonly Token[], open: number): number {
  let depth = 0;
  for (let at = open; at < tokens.length; at++) {
    depth += nesting(tokens[at] as Token);
    if (depth <= 0) return at + 1;
  }
  return tokens.length;
}

/** Whether two versions of a file are known to differ in nothing but comments and layout. */
export function sameCode(path: string, before: string | undefined, after: string | undefined): boolean {
  const language = languageOf(path);
  if (!language || language === "shell" || !before || !after) return false;
  // Directives such as `//go:build` are comments that change what is compiled.
  const directives = (text: string) => text.match(/^\/\/go:.*/gm)?.join() ?? "";
  const shape = (token: Token) => `${language === "python" ? (token.indent ?? "") : ""} ${spelling(token)}`;
  const read = (text: string) => directives(text) + tokenize(text, language).map(shape).join("\0");
  return read(before) === read(after);
}
