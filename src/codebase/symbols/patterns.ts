const WORD = String.raw`[\p{L}\p{N}_]`;
/** `:id`, `{id}`, `<int:id>`, `${id}` and `%s`. */
const PARAMETER = /^(?::\w+|\$?\{.*\}|<.*>|%\w)$/;

export const escapePattern = (text: string): string => text.replace(/[\\.+*?()|[\]{}^$/]/g, "\\$&");

/** Matches `text` where it is not part of a longer word. */
export function wholeWord(text: string, flags = ""): RegExp {
  const edge = (character: string | undefined, guard: string) => (/[\p{L}\p{N}_]/u.test(character ?? "") ? guard : "");
  return new RegExp(
    edge(text[0], `(?<!${WORD})`) + escapePattern(text) + edge(text.at(-1), `(?!${WORD})`),
    `u${flags}`,
  );
}

export const wordsIn = (text: string): Set<string> => new Set(text.match(/[\p{L}_][\p{L}\p{N}_]*/gu));

/** A route, however each language writes its parameters, and the words that every spelling has. */
export function routePattern(route: string): { pattern: RegExp; fixedText: string } {
  const segments = route.split("/").filter(Boolean);
  const isParameter = (segment: string) => PARAMETER.test(segment);
  const parts = segments.map((segment) => (isParameter(segment) ? String.raw`[^/\n]{1,80}?` : escapePattern(segment)));
  return {
    pattern: new RegExp(`["'\`/]${parts.join(String.raw`\/`)}(?![\\p{L}\\p{N}_-])`, "u"),
    fixedText: segments.filter((segment) => !isParameter(segment)).join(" "),
  };
}
